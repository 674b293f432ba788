//! Small parts that both views are built from.

use leptos::{ev, prelude::*};

use super::{
    address::Page,
    browser,
    html::{Tag, Text, live, tag},
    model::Model,
};
use crate::sim::Player;

/// A whole view: `main` under the title and the links between views, which carry the settings.
pub fn page(model: Model, main: Tag) -> impl IntoView {
    let tab = |page: Page, name: &'static str| {
        tag("a")
            .attr("href", live(move || page.link(&model.settings.get())))
            .attr("aria-current", if page == model.page { "page" } else { "false" })
            .text(name)
    };
    let tabs = [tab(Page::Live, "Live traffic"), tab(Page::Replay, "Replay your log")];
    let masthead = tag("header.masthead")
        .child(tag("h1").text("ratelab"))
        .child(tag("p").text("See what a rate limiter really does, then ship that very code."))
        .child(tag("nav").attr("aria-label", "Views").children(tabs));
    tag("div").child(masthead).child(main).into_view()
}

pub fn button(selector: &'static str, label: impl Into<Text>, action: impl Fn() + 'static) -> Tag {
    tag(selector).text(label).on(ev::click, move |_| action())
}

/// A button that does something to the player.
pub fn player_button(
    model: Model,
    selector: &'static str,
    label: impl Into<Text>,
    action: fn(&mut Player),
) -> Tag {
    button(selector, label, move || model.act(action))
}

/// A button that copies some text, and says whether that worked.
pub fn copy_button(label: &'static str, text: Box<dyn Fn() -> String>) -> Tag {
    let note = RwSignal::new("");
    let copy = move || {
        browser::copy(&text(), move |is_done| {
            note.try_set(if is_done { "Copied" } else { "The browser refused; copy it by hand" });
        });
    };
    tag("span.copy")
        .on(ev::focusout, move |_| note.set(""))
        .child(button("button", label, copy))
        .child(tag("span").attr("role", "status").text(live(move || note.get().into())))
}

/// A section that stays folded until it is wanted.
pub fn fold(title: &'static str, is_open: bool) -> Tag {
    let fold = tag("details.fold").child(tag("summary").text(title));
    if is_open { fold.attr("open", "") } else { fold }
}

/// A section of prose under a heading.
pub fn section(selector: &'static str, title: &'static str) -> Tag {
    tag(selector).child(tag("h2").text(title))
}

/// A part that scrolls by itself when it is too wide, by keyboard too.
pub fn scroller(selector: &'static str, name: &'static str) -> Tag {
    tag(selector).attr("role", "region").attr("aria-label", name).attr("tabindex", "0")
}

pub fn table(name: &'static str, headings: &[&'static str], rows: Vec<Tag>) -> Tag {
    let headings = headings.iter().map(|&heading| tag("th").attr("scope", "col").text(heading));
    let head = tag("thead").child(tag("tr").children(headings));
    scroller("div.table", name).child(tag("table").child(head).child(tag("tbody").children(rows)))
}

pub fn row_heading() -> Tag {
    tag("th").attr("scope", "row")
}
