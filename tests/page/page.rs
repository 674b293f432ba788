//! The page as its user meets it: controls by their labels, readouts by their names.

use std::any::Any;

use js_sys::Promise;
use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    CanvasRenderingContext2d, Element, Event, HtmlCanvasElement, HtmlElement, HtmlInputElement,
    KeyboardEvent, KeyboardEventInit,
};

pub struct Page {
    root: HtmlElement,
    _mounted: Box<dyn Any>,
}

impl Page {
    pub async fn open(query: &str) -> Self {
        let history = window().history().unwrap();
        history.replace_state_with_url(&JsValue::NULL, "", Some(&format!("?{query}"))).unwrap();
        let root: HtmlElement = document().create_element("div").unwrap().unchecked_into();
        root.set_inner_html(STYLE);
        document().body().unwrap().append_child(&root).unwrap();
        let mounted = leptos::mount::mount_to(root.clone(), ratelab::ui::live_view);
        frames(2).await;
        Self { root, _mounted: Box::new(mounted) }
    }

    pub async fn press(&self, label: &str) {
        self.labelled("button", label).unchecked_into::<HtmlElement>().click();
        frames(2).await;
    }

    pub async fn slide(&self, label: &str, stop: u32) {
        let id = self.labelled("label", label).get_attribute("for").unwrap();
        let slider: HtmlInputElement = self.find(&format!("#{id}")).unchecked_into();
        slider.set_value(&stop.to_string());
        slider.dispatch_event(&Event::new("input").unwrap()).unwrap();
        frames(2).await;
    }

    pub async fn key(&self, key: &str) {
        let init = KeyboardEventInit::new();
        init.set_key(key);
        let event = KeyboardEvent::new_with_keyboard_event_init_dict("keydown", &init).unwrap();
        self.find(".lanes").dispatch_event(&event).unwrap();
        frames(2).await;
    }

    pub async fn until(&self, holds: impl Fn() -> bool) {
        for _ in 0..900 {
            if holds() {
                return;
            }
            frames(1).await;
        }
        panic!("gave up waiting; the page says: {}", self.text("main"));
    }

    pub fn stat(&self, algorithm: &str, name: &str) -> u64 {
        let readout = self.find(&format!("[data-algorithm={algorithm}] [data-stat={name}]"));
        readout.get_attribute("data-value").unwrap().parse().unwrap()
    }

    pub fn text(&self, selector: &str) -> String {
        self.find(selector).text_content().unwrap()
    }

    pub fn query(&self) -> String {
        window().location().search().unwrap()
    }

    /// How many pixels of a lane have the colour of a CSS `variable`.
    pub fn pixels(&self, algorithm: &str, variable: &str) -> usize {
        let style = window().get_computed_style(&self.root).unwrap().unwrap();
        let colour = style.get_property_value(variable).unwrap();
        let wanted = (u32::from_str_radix(&colour[1..], 16).unwrap() << 8 | 0xff).to_be_bytes();
        let canvas = self.find(&format!("[data-algorithm={algorithm}] canvas"));
        let canvas: HtmlCanvasElement = canvas.unchecked_into();
        let context = canvas.get_context("2d").unwrap().unwrap();
        let image = context.unchecked_into::<CanvasRenderingContext2d>().get_image_data(
            0.0,
            0.0,
            canvas.width().into(),
            canvas.height().into(),
        );
        image.unwrap().data().chunks(4).filter(|&pixel| pixel == wanted).count()
    }

    fn find(&self, selector: &str) -> Element {
        self.root.query_selector(selector).unwrap().unwrap_or_else(|| panic!("no {selector}"))
    }

    fn labelled(&self, tag: &str, label: &str) -> Element {
        let all = self.root.query_selector_all(tag).unwrap();
        let mut nodes = (0..all.length()).filter_map(|index| all.get(index));
        let found = nodes.find(|node| node.text_content().as_deref() == Some(label));
        found.unwrap_or_else(|| panic!("no {tag} says {label}")).unchecked_into()
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.root.remove();
    }
}

pub async fn frames(count: usize) {
    for _ in 0..count {
        let frame = Promise::new(&mut |resolve, _| _ = window().request_animation_frame(&resolve));
        JsFuture::from(frame).await.unwrap();
    }
}

const STYLE: &str = concat!(
    "<style>",
    include_str!("../../style/base.css"),
    include_str!("../../style/chart.css"),
    "</style>",
);
