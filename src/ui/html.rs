//! Leptos's builder syntax, with one element type for every tag.
//!
//! `view!` gives each piece of markup its own type, and each type its own code to build and update
//! it. For this page that is a fifth of the download.

use std::borrow::Cow;

use leptos::{
    attr::{
        any_attribute::{AnyAttribute, IntoAnyAttribute},
        custom::custom_attribute,
    },
    ev::{self, EventDescriptor},
    html::{Custom, custom},
    prelude::*,
    tachys::html::{event::on, node_ref::node_ref, property::prop},
};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Event;

/// An element under construction.
#[must_use]
pub struct Tag {
    name: &'static str,
    attributes: Vec<AnyAttribute>,
    children: Vec<AnyView>,
}

/// A handle that is filled in when its [`Tag`] is built.
pub type TagRef = NodeRef<Custom<&'static str>>;

/// An element named as in CSS: `p`, or with classes `div.row.wide`.
pub fn tag(selector: &'static str) -> Tag {
    let (name, classes) = selector.split_once('.').unwrap_or((selector, ""));
    let tag = Tag { name, attributes: Vec::new(), children: Vec::new() };
    if classes.is_empty() { tag } else { tag.attr("class", classes.replace('.', " ")) }
}

impl Tag {
    pub fn attr(self, name: &'static str, value: impl Into<Text>) -> Self {
        self.with(match value.into() {
            Text::Fixed(text) => custom_attribute(name, text.into_owned()).into_any_attr(),
            Text::Live(text) => custom_attribute(name, text).into_any_attr(),
        })
    }

    /// Sets a DOM property, again whenever a signal that `value` reads changes.
    pub fn prop(self, name: &'static str, value: impl Fn() -> JsValue + Send + 'static) -> Self {
        let value: Box<dyn Fn() -> JsValue + Send> = Box::new(value);
        self.with(prop(name, value).into_any_attr())
    }

    pub fn on<E>(self, event: E, handle: impl Fn(E::EventType) + 'static) -> Self
    where
        E: EventDescriptor<EventType: JsCast>,
    {
        let handle: Box<dyn Fn(Event)> = Box::new(move |event| handle(event.unchecked_into()));
        self.with(on(ev::Custom::new(event.name()), handle).into_any_attr())
    }

    pub fn bind(self, handle: TagRef) -> Self {
        self.with(node_ref(handle).into_any_attr())
    }

    pub fn text(self, text: impl Into<Text>) -> Self {
        self.holding(match text.into() {
            Text::Fixed(text) => text.into_owned().into_any(),
            Text::Live(text) => text.into_any(),
        })
    }

    pub fn child(self, child: Self) -> Self {
        self.holding(child.into_view())
    }

    pub fn children(self, children: impl IntoIterator<Item = Self>) -> Self {
        children.into_iter().fold(self, Self::child)
    }

    /// Children that are built afresh whenever a signal that `build` reads changes.
    pub fn live_children(self, build: impl Fn() -> Vec<Self> + Send + 'static) -> Self {
        self.rebuilding(Box::new(build))
    }

    /// A child that is there while `holds`, and is built afresh each time that it comes.
    pub fn when(
        self,
        holds: impl Fn() -> bool + Send + Sync + 'static,
        build: impl Fn() -> Self + Send + 'static,
    ) -> Self {
        let holds = Memo::new(move |_| holds());
        self.live_children(move || holds.get().then(|| untrack(&build)).into_iter().collect())
    }

    pub fn into_view(self) -> AnyView {
        custom(self.name).child(self.children).add_any_attr(self.attributes).into_any()
    }

    fn rebuilding(self, build: Box<dyn Fn() -> Vec<Self> + Send>) -> Self {
        let views = move || build().into_iter().map(Self::into_view).collect::<Vec<_>>();
        self.holding(views.into_any())
    }

    fn with(mut self, attribute: AnyAttribute) -> Self {
        self.attributes.push(attribute);
        self
    }

    fn holding(mut self, child: AnyView) -> Self {
        self.children.push(child);
        self
    }
}

/// The value of an attribute or a text node. It is never read as markup.
pub enum Text {
    Fixed(Cow<'static, str>),
    Live(Memo<String>),
}

/// Text that follows the signals that `read` reads.
pub fn live(read: impl Fn() -> String + Send + Sync + 'static) -> Memo<String> {
    let read: Box<dyn Fn() -> String + Send + Sync> = Box::new(read);
    boxed_live(read)
}

fn boxed_live(read: Box<dyn Fn() -> String + Send + Sync>) -> Memo<String> {
    Memo::new(move |_| read())
}

impl From<&'static str> for Text {
    fn from(text: &'static str) -> Self {
        Self::Fixed(text.into())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::Fixed(text.into())
    }
}

impl From<Memo<String>> for Text {
    fn from(text: Memo<String>) -> Self {
        Self::Live(text)
    }
}
