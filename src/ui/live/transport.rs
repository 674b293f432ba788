//! Playing scenarios, controlling time, and saying what came of it.

use crate::{
    sim::{Player, Scenario, words::Status},
    ui::{
        controls::select,
        html::{Tag, tag},
        model::Model,
        widgets::player_button,
    },
};

pub fn buttons(model: Model) -> Tag {
    let act = |selector, label: &'static str, action| player_button(model, selector, label, action);
    let scenarios = tag("div.row")
        .child(act("button.primary", "Burst across boundary", |it| {
            it.play(Scenario::BoundaryBurst)
        }))
        .child(act("button", "Worst case", |it| it.play(Scenario::WorstCase)));
    let slowed = model.readout(|it| {
        let notice = |percent| format!("Time slowed to {percent}%, so that no request is dropped");
        it.slowed_to_percent().map(notice).unwrap_or_default()
    });
    let pause_label = model.readout(|it| if it.is_paused() { "Play" } else { "Pause" }.into());
    let time = tag("div.row")
        .child(player_button(model, "button.pause", pause_label, |it| {
            it.set_paused(!it.is_paused())
        }))
        .child(act("button", "Step", Player::step))
        .child(act("button", "Send one", Player::send_one))
        .child(act("button", "Reset", Player::restart))
        .child(speed(model));
    tag("div.transport").children([scenarios, tag("p.slowed").text(slowed), time])
}

fn speed(model: Model) -> Tag {
    let chosen = model.readout(|player| {
        SPEEDS.iter().find(|speed| speed.1 == player.speed).map_or("", |speed| speed.0).into()
    });
    let choose = move |name: &str| {
        let speed = SPEEDS.iter().find(|speed| speed.0 == name).map_or(1.0, |speed| speed.1);
        model.act(|player| player.speed = speed);
    };
    select("Speed", &SPEEDS.map(|(name, _)| (name, name)), chosen, Box::new(choose))
}

pub fn status(model: Model) -> Tag {
    let text = |read: fn(Status) -> String| model.readout(move |it| read(Status::of(it)));
    let can_review = move || model.tracked_player().reviewable_boundary().is_some();
    let review =
        move || player_button(model, "button.link", "Show it again", Player::review_scenario);
    tag("p")
        .attr("class", text(|it| if it.is_outcome { "status outcome" } else { "status" }.into()))
        .child(tag("strong").attr("role", "status").text(text(|it| it.lead)))
        .child(tag("span").text(text(|it| it.detail)))
        .when(can_review, review)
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
