//! Small parts that both views are built from.

use leptos::prelude::*;

use super::{address::Page, browser, model::Model};

/// The title and the links between the two views, which carry the settings along.
pub fn masthead(model: Model) -> impl IntoView {
    let tab = |page: Page, name: &'static str| {
        let href = model.readout(move |player| page.link(player.simulation().settings()));
        view! { <a href=href aria-current=(page == model.page).then_some("page")>{name}</a> }
    };
    view! {
        <header class="masthead">
            <h1>"ratelab"</h1>
            <p>"See what a rate limiter really does, then ship that very code."</p>
            <nav aria-label="Views">
                {[tab(Page::Live, "Live traffic"), tab(Page::Replay, "Replay your log")]}
            </nav>
        </header>
    }
}

pub fn button(class: &'static str, label: &'static str, action: impl Fn() + 'static) -> AnyView {
    boxed_button(class, label, Box::new(action))
}

fn boxed_button(class: &'static str, label: &'static str, action: Box<dyn Fn()>) -> AnyView {
    view! { <button type="button" class=class on:click=move |_| action()>{label}</button> }
        .into_any()
}

/// A button that copies some text, and says whether that worked.
pub fn copy_button(label: &'static str, text: Box<dyn Fn() -> String>) -> AnyView {
    let note = RwSignal::new("");
    let copy = move || {
        browser::copy(&text(), move |is_done| {
            note.try_set(if is_done { "Copied" } else { "The browser refused; copy it by hand" });
        });
    };
    view! {
        <span class="copy" on:focusout=move |_| note.set("")>
            {button("", label, copy)}
            <span role="status">{move || note.get()}</span>
        </span>
    }
    .into_any()
}

/// A view that is built afresh whenever a signal that it reads changes.
pub fn reactive(build: impl Fn() -> AnyView + Send + 'static) -> Box<dyn Fn() -> AnyView + Send> {
    Box::new(build)
}

/// A section that stays folded until it is wanted.
pub fn fold(title: &'static str, is_open: bool, content: AnyView) -> AnyView {
    view! {
        <details class="fold" open=is_open>
            <summary>{title}</summary>
            {content}
        </details>
    }
    .into_any()
}

/// A table that scrolls sideways by itself on a narrow screen.
pub fn table(name: &'static str, headings: Vec<String>, rows: AnyView) -> AnyView {
    let headings = headings.into_iter().map(|heading| view! { <th scope="col">{heading}</th> });
    view! {
        <div class="table" role="region" aria-label=name tabindex="0">
            <table>
                <thead><tr>{headings.collect_view()}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}
