//! The inputs, each bound to one [`Setting`] through its text.

use std::sync::Arc;

use leptos::{ev, prelude::*};

use super::{
    html::{Tag, live, tag},
    model::Model,
};
use crate::{
    http::HeaderMode,
    sim::{Scale, Setting},
};

/// A slider over round values, beside a field that takes any value.
pub fn slider(model: Model, setting: Setting, label: &'static str, unit: &'static str) -> Tag {
    let scale = Arc::new(Scale::new(setting));
    let stops = scale.clone();
    let spoken = live(move || format!("{} {unit}", model.settings.get().effective_text(setting)));
    let range = tag("input")
        .attr("type", "range")
        .attr("id", setting.key())
        .attr("max", scale.last().to_string())
        .attr("aria-valuetext", spoken)
        .prop("value", move || scale.position(&model.settings.get()).into())
        .on(ev::input, move |event| {
            model.set(setting, stops.stop(event_target_value(&event).parse().unwrap_or(0)));
        });
    tag("div.slider")
        .child(tag("label").attr("for", setting.key()).text(label))
        .child(input(model, setting).attr("aria-label", format!("{label}, exact value")))
        .child(tag("span.unit").text(unit))
        .child(range)
}

pub fn field(model: Model, setting: Setting, label: &'static str, hint: &'static str) -> Tag {
    labelled(label, input(model, setting).attr("placeholder", hint))
}

fn input(model: Model, setting: Setting) -> Tag {
    let input = match setting {
        Setting::Rate | Setting::Limit | Setting::Size | Setting::Servers => {
            tag("input").attr("type", "number").attr("step", "any")
        }
        _ => text_input(),
    };
    input
        .prop("value", move || model.settings.get().effective_text(setting).into())
        .on(ev::change, move |event| model.set(setting, &event_target_value(&event)))
}

pub fn text_input() -> Tag {
    tag("input").attr("type", "text").attr("autocomplete", "off").attr("spellcheck", "false")
}

/// A drop-down of `(value, text)` options for one setting.
pub fn choice(
    model: Model,
    setting: Setting,
    label: &'static str,
    options: &[(&str, &str)],
) -> Tag {
    let value = live(move || model.settings.get().text(setting));
    select(label, options, value, Box::new(move |value| model.set(setting, value)))
}

/// A drop-down of `(value, text)` options.
pub fn select(
    label: &'static str,
    options: &[(&str, &str)],
    chosen: Memo<String>,
    choose: Box<dyn Fn(&str)>,
) -> Tag {
    let options = options.iter().map(|&(value, text)| {
        let value = value.to_owned();
        tag("option")
            .attr("value", value.clone())
            .prop("selected", move || (chosen.get() == value).into())
            .text(text.to_owned())
    });
    let select = tag("select").on(ev::change, move |event| choose(&event_target_value(&event)));
    labelled(label, select.children(options))
}

pub fn checkbox(
    label: String,
    is_checked: impl Fn() -> bool + Send + 'static,
    toggle: impl Fn() + 'static,
) -> Tag {
    let input = tag("input")
        .attr("type", "checkbox")
        .prop("checked", move || is_checked().into())
        .on(ev::change, move |_| toggle());
    tag("label.switch").child(input).child(tag("span").text(label))
}

pub fn labelled(label: &'static str, control: Tag) -> Tag {
    tag("label.field").child(tag("span").text(label)).child(control)
}

/// The sliders that set the first limit.
pub fn limit_sliders(model: Model) -> [Tag; 3] {
    [
        slider(model, Setting::Limit, "Limit", "req"),
        slider(model, Setting::Window, "Window", ""),
        slider(model, Setting::Size, "Bucket size", "req"),
    ]
}

/// The fields for a second limit, a ban and the header mode.
pub fn policy_fields(model: Model) -> [Tag; 3] {
    let modes = HeaderMode::ALL.map(|mode| (mode.name(), mode.name()));
    [
        field(model, Setting::Second, "Second limit", "such as 100/1m"),
        field(model, Setting::Ban, "Ban", "refusals/length: 5/10s"),
        choice(model, Setting::Headers, "Headers", &modes),
    ]
}

/// Says what was wrong with a value.
pub fn complaints(model: Model) -> Tag {
    tag("p.complaints").attr("role", "alert").text(live(move || model.complaints.get()))
}
