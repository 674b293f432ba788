//! Choosing a request, scrolling and zooming: by pointer, by key and by button.

use leptos::{
    ev::{self, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent},
    prelude::*,
};
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::{
    sim::{Direction, Player, Setting, words},
    ui::{
        html::{Tag, tag},
        model::Model,
        widgets::player_button,
    },
};

pub const KEYS: &str = "Lanes. Left and right arrows explain a request, with Shift a refused one. \
    Plus and minus zoom. Page Up and Page Down scroll.";

pub fn on_key(model: Model, event: &KeyboardEvent) {
    let action: fn(&mut Player) = match (event.key().as_str(), event.shift_key()) {
        _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
        ("ArrowLeft", false) => |it| it.select_next(Direction::Earlier),
        ("ArrowRight", false) => |it| it.select_next(Direction::Later),
        ("ArrowLeft", true) => |it| it.select_refusal(Direction::Earlier),
        ("ArrowRight", true) => |it| it.select_refusal(Direction::Later),
        ("+" | "=", _) => |it| it.zoom(0.5),
        ("-", _) => |it| it.zoom(2.0),
        ("PageUp", _) => |it| it.scroll(-0.5),
        ("PageDown", _) => |it| it.scroll(0.5),
        ("Escape", _) => Player::deselect,
        _ => return,
    };
    event.prevent_default();
    model.act(action);
}

/// The frame of a lane's canvas. Pointing explains a request, a tap keeps it, and a drag scrolls.
pub fn pointer_area(model: Model) -> Tag {
    // Where the pointer went down or was last dragged to, and whether it has been dragged.
    let press = StoredValue::new(None::<(f64, bool)>);
    let on_move = move |event: PointerEvent| {
        let share = share_across(&event);
        match press.get_value().filter(|_| event.buttons() != 0) {
            Some((from, is_drag)) if is_drag || (from - share).abs() > DRAG_SHARE => {
                press.set_value(Some((share, true)));
                model.act(|it| it.scroll(from - share));
            }
            Some(_) => {}
            None => model.act(|it| it.point_at(Some(it.time_at(share)))),
        }
    };
    let on_up = move |event: PointerEvent| {
        if let Some((_, false)) = press.write_value().take() {
            model.act(|it| it.select_at(it.time_at(share_across(&event))));
        }
    };
    let on_wheel = move |event: WheelEvent| {
        let is_sideways = event.delta_x().abs() > event.delta_y().abs();
        if model.player().is_paused() && (event.ctrl_key() || is_sideways) {
            event.prevent_default();
            model.act(|it| match is_sideways {
                true => it.scroll(event.delta_x() / 1_000.0),
                false => it.zoom(1.0 + (event.delta_y() / 100.0).clamp(-0.3, 0.3)),
            });
        }
    };
    tag("div.plot")
        .on(ev::pointerdown, move |event| press.set_value(Some((share_across(&event), false))))
        .on(ev::pointermove, on_move)
        .on(ev::pointerup, on_up)
        .on(ev::pointerleave, move |_| model.act(|it| it.point_at(None)))
        .on(ev::wheel, on_wheel)
}

/// How far across the listening element an event is, from 0 to 1.
fn share_across(event: &MouseEvent) -> f64 {
    let Some(area) = event.current_target() else { return 0.0 };
    let area = area.unchecked_into::<Element>().get_bounding_client_rect();
    (f64::from(event.client_x()) - area.left()) / area.width()
}

/// The legend, the chosen request's name and, while paused, buttons for what the keys do.
pub fn toolbar(model: Model) -> Tag {
    let legend = move || {
        let has = |setting| !model.settings.get().text(setting).is_empty();
        let keys = [
            ("li.accepted", "accepted", true),
            ("li.refused", "rejected", true),
            ("li.second", "by second limit", has(Setting::Second)),
            ("li.ban", "banned", has(Setting::Ban)),
            ("li.peak", "busiest window", true),
        ];
        keys.into_iter().filter(|key| key.2).map(|(key, text, _)| tag(key).text(text)).collect()
    };
    let heading = model.readout(|player| {
        let heading = player.selected().map(|(_, mark)| words::heading(player.simulation(), mark));
        heading.unwrap_or_default()
    });
    let is_paused = model.watch(Player::is_paused);
    let tool =
        move |label: &'static str, action| player_button(model, "button.small", label, action);
    let tools = move || match is_paused.get() {
        false => vec![tag("p.hint").text("Point at any tick to see why.")],
        true => vec![
            tool("Previous", |it| it.select_next(Direction::Earlier)),
            tool("Next", |it| it.select_next(Direction::Later)),
            tool("Next refusal", |it| it.select_refusal(Direction::Later)),
            tool("Earlier", |it| it.scroll(-0.5)),
            tool("Later", |it| it.scroll(0.5)),
            tool("Zoom in", |it| it.zoom(0.5)),
            tool("Zoom out", |it| it.zoom(2.0)),
        ],
    };
    tag("div.toolbar")
        .child(tag("ul.legend").live_children(legend))
        .child(tag("p.heading").attr("role", "status").text(heading))
        .child(tag("div.tools").live_children(tools))
}

/// A finger that moves less than this share of the lane is tapping.
const DRAG_SHARE: f64 = 0.015;
