//! Playing scenarios, controlling time, and saying what came of it.

use leptos::prelude::*;

use crate::{
    sim::{Player, Scenario, words::Status},
    ui::{
        controls::select,
        model::Model,
        widgets::{button, reactive},
    },
};

pub fn buttons(model: Model) -> AnyView {
    let act =
        |class, label, action: fn(&mut Player)| button(class, label, move || model.act(action));
    let pause_label =
        model.readout(|it| String::from(if it.is_paused() { "Play" } else { "Pause" }));
    let toggle_pause = move |_| model.act(|it| it.set_paused(!it.is_paused()));

    let speed = model.readout(|it| {
        SPEEDS.iter().find(|speed| speed.1 == it.speed).map_or("", |speed| speed.0).to_owned()
    });
    let set_speed = move |name: &str| {
        let speed = SPEEDS.iter().find(|speed| speed.0 == name).map_or(1.0, |speed| speed.1);
        model.act(|it| it.speed = speed);
    };
    let slowed = model.readout(|it| {
        let notice = |percent| format!("Time slowed to {percent}%, so that no request is dropped");
        it.slowed_to_percent().map(notice).unwrap_or_default()
    });
    view! {
        <div class="transport">
            <div class="row">
                {act("primary", "Burst across boundary", |it| it.play(Scenario::BoundaryBurst))}
                {act("", "Worst case", |it| it.play(Scenario::WorstCase))}
            </div>
            <p class="slowed">{slowed}</p>
            <div class="row time">
                <button type="button" class="pause" on:click=toggle_pause>{pause_label}</button>
                {act("", "Step", Player::step)}
                {act("", "Send one", Player::send_one)}
                {act("", "Reset", Player::restart)}
                {select("Speed", &SPEEDS.map(|(name, _)| (name, name)), speed, Box::new(set_speed))}
            </div>
        </div>
    }
    .into_any()
}

pub fn status(model: Model) -> AnyView {
    let text = |read: fn(Status) -> String| model.readout(move |it| read(Status::of(it)));
    let class = text(|it| String::from(if it.is_outcome { "status outcome" } else { "status" }));
    let can_review = model.readout(|it| it.reviewable_boundary().is_some());
    let review = move || {
        let review = || button("link", "Show it again", move || model.act(Player::review_scenario));
        can_review.get().then(review).into_any()
    };
    view! {
        <p class=class>
            <strong role="status">{text(|it| it.lead)}</strong>
            <span>{text(|it| it.detail)}</span>
            {reactive(review)}
        </p>
    }
    .into_any()
}

const SPEEDS: [(&str, f64); 7] = [
    ("0.1×", 0.1),
    ("0.25×", 0.25),
    ("1×", 1.0),
    ("4×", 4.0),
    ("10×", 10.0),
    ("60×", 60.0),
    ("3600×", 3_600.0),
];
