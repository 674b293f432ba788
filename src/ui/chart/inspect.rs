//! Choosing a request, scrolling and zooming: by pointer, by key and by button.

use leptos::{
    ev::{KeyboardEvent, PointerEvent, WheelEvent},
    html::Canvas,
    prelude::*,
};
use wasm_bindgen::JsCast;
use web_sys::{Element, MouseEvent};

use crate::{
    sim::{Direction, Player, Setting, words},
    ui::{
        model::Model,
        widgets::{button, reactive},
    },
};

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

/// A lane's canvas. Pointing explains a request, a tap keeps it, and a drag scrolls.
pub fn pointer_area(model: Model, canvas: NodeRef<Canvas>, title: &'static str) -> AnyView {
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
    view! {
        <div
            class="plot"
            role="img"
            aria-label=format!("{title}: requests over time, newest on the right")
            on:pointerdown=move |event| press.set_value(Some((share_across(&event), false)))
            on:pointermove=on_move
            on:pointerup=on_up
            on:pointerleave=move |_| model.act(|it| it.point_at(None))
            on:wheel=on_wheel
        >
            <canvas node_ref=canvas></canvas>
        </div>
    }
    .into_any()
}

/// How far across the listening element an event is, from 0 to 1.
pub fn share_across(event: &MouseEvent) -> f64 {
    let Some(area) = event.current_target() else { return 0.0 };
    let area = area.unchecked_into::<Element>().get_bounding_client_rect();
    (f64::from(event.client_x()) - area.left()) / area.width()
}

/// The legend or the chosen request's name and, while paused, buttons for all that keys can do.
pub fn toolbar(model: Model) -> AnyView {
    let heading = model.readout(|player| {
        let heading = player.selected().map(|(_, mark)| words::heading(player.simulation(), mark));
        heading.unwrap_or_default()
    });
    let is_paused = model.readout(Player::is_paused);
    let tool =
        move |label, action: fn(&mut Player)| button("small", label, move || model.act(action));
    let tools = move || match is_paused.get() {
        false => view! { <p class="hint">"Point at any tick to see why."</p> }.into_any(),
        true => Vec::from([
            tool("Previous", |it| it.select_next(Direction::Earlier)),
            tool("Next", |it| it.select_next(Direction::Later)),
            tool("Next refusal", |it| it.select_refusal(Direction::Later)),
            tool("Earlier", |it| it.scroll(-0.5)),
            tool("Later", |it| it.scroll(0.5)),
            tool("Zoom in", |it| it.zoom(0.5)),
            tool("Zoom out", |it| it.zoom(2.0)),
        ])
        .into_any(),
    };
    let legend = move || {
        let has = |setting| !model.settings.get().text(setting).is_empty();
        let keys = [
            ("accepted", "accepted", true),
            ("refused", "rejected", true),
            ("second", "by second limit", has(Setting::Second)),
            ("ban", "banned", has(Setting::Ban)),
            ("peak", "busiest window", true),
        ];
        let keys = keys.into_iter().filter(|key| key.2);
        keys.map(|(class, text, _)| view! { <li class=class>{text}</li> }).collect_view().into_any()
    };
    view! {
        <div class="toolbar">
            <ul class="legend">{reactive(legend)}</ul>
            <p class="heading" role="status">{heading}</p>
            <div class="tools">{reactive(tools)}</div>
        </div>
    }
    .into_any()
}

/// A finger that moves less than this share of the lane is tapping.
const DRAG_SHARE: f64 = 0.015;
