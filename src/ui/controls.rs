//! The inputs, each bound to one [`Setting`] through its text.

use leptos::{ev::Event, prelude::*};

use super::{model::Model, widgets::reactive};
use crate::sim::{Scale, Setting};

/// A slider over round values, beside a field that takes any value.
pub fn slider(model: Model, setting: Setting, label: &'static str, unit: &'static str) -> AnyView {
    let scale = std::sync::Arc::new(Scale::new(setting));
    let (last, stops) = (scale.last().to_string(), scale.clone());
    let position = model.readout(move |it| scale.position(it.simulation().settings()).to_string());
    let spoken = model.readout(move |it| {
        format!("{} {unit}", it.simulation().settings().effective_text(setting))
    });
    let slide = move |event: Event| {
        model.set(setting, stops.stop(event_target_value(&event).parse().unwrap_or(0)));
    };
    view! {
        <div class="slider">
            <label for=setting.key()>{label}</label>
            {input(model, setting, format!("{label}, exact value"), "")}
            <span class="unit">{unit}</span>
            <input
                type="range"
                id=setting.key()
                min="0"
                max=last
                aria-valuetext=spoken
                prop:value=position
                on:input=slide
            />
        </div>
    }
    .into_any()
}

pub fn field(model: Model, setting: Setting, label: &'static str, hint: &'static str) -> AnyView {
    labelled(label, input(model, setting, label.into(), hint))
}

fn input(model: Model, setting: Setting, name: String, hint: &'static str) -> AnyView {
    let is_number =
        matches!(setting, Setting::Rate | Setting::Limit | Setting::Size | Setting::Servers);
    // Not a memo: a rejected or emptied field must go back to the value in force.
    let typed = Trigger::new();
    let value = move || {
        typed.track();
        model.settings.get().effective_text(setting)
    };
    let commit = move |event: Event| {
        model.set(setting, &event_target_value(&event));
        typed.notify();
    };
    view! {
        <input
            type=if is_number { "number" } else { "text" }
            step=is_number.then_some("any")
            aria-label=name
            placeholder=hint
            autocomplete="off"
            spellcheck="false"
            prop:value=value
            on:change=commit
        />
    }
    .into_any()
}

/// A drop-down of `(value, text)` options for one setting.
pub fn choice(
    model: Model,
    setting: Setting,
    label: &'static str,
    options: &[(&str, &str)],
) -> AnyView {
    let value = model.readout(move |it| it.simulation().settings().text(setting));
    select(label, options, value, Box::new(move |value| _ = model.set(setting, value)))
}

/// A drop-down of `(value, text)` options.
pub fn select(
    label: &'static str,
    options: &[(&str, &str)],
    value: Memo<String>,
    choose: Box<dyn Fn(&str)>,
) -> AnyView {
    let options = options.iter().map(|&(own, text)| {
        let (name, own) = (own.to_owned(), own.to_owned());
        view! { <option value=name prop:selected=move || value.get() == own>{text.to_owned()}</option> }
    });
    let choose = move |event: Event| choose(&event_target_value(&event));
    labelled(label, view! { <select on:change=choose>{options.collect_view()}</select> }.into_any())
}

pub fn labelled(label: &'static str, control: AnyView) -> AnyView {
    view! { <label class="field"><span>{label}</span>{control}</label> }.into_any()
}

/// The sliders that set the first limit.
pub fn limit_sliders(model: Model) -> [AnyView; 3] {
    [
        slider(model, Setting::Limit, "Limit", "req"),
        slider(model, Setting::Window, "Window", ""),
        slider(model, Setting::Size, "Bucket size", "req"),
    ]
}

/// The fields for a second limit, a ban and the header mode.
pub fn policy_fields(model: Model) -> [AnyView; 3] {
    let modes = crate::http::HeaderMode::ALL.map(|mode| (mode.name(), mode.name()));
    [
        field(model, Setting::Second, "Second limit", "such as 100/1m"),
        field(model, Setting::Ban, "Ban (refusals / length)", "such as 5/10s"),
        choice(model, Setting::Headers, "Response headers", &modes),
    ]
}

/// Says what was wrong with a value.
pub fn complaints(model: Model) -> impl IntoView {
    let lines = move || {
        model
            .complaints
            .get()
            .into_iter()
            .map(|line| view! { <p>{line}</p> })
            .collect_view()
            .into_any()
    };
    view! { <div class="complaints" role="alert">{reactive(lines)}</div> }
}
