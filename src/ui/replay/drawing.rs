use leptos::prelude::*;
use wasm_bindgen::JsCast;

use crate::ui::{
    browser::{self, Media},
    chart::{paint::Painter, palette::Palette},
    html::{Tag, TagRef, tag},
};

/// A still picture, drawn again when its width, the colours or a signal that `draw` reads changes.
/// `draw` gets the width in device pixels.
pub fn drawing(name: String, height: f64, draw: impl Fn(&Painter, i32, Palette) + 'static) -> Tag {
    let (frame, canvas) = (TagRef::new(), TagRef::new());
    let width = RwSignal::new(0.0);
    frame.on_load(move |frame| browser::watch_width(&frame, move |it| width.set(it)));
    let recoloured = Trigger::new();
    Media::new(browser::DARK).watch(move || recoloured.notify());
    Effect::new(move || {
        recoloured.track();
        if let (Some(canvas), 1.0..) = (canvas.get(), width.get()) {
            let (palette, pixel_ratio) = (Palette::read(), window().device_pixel_ratio());
            let width = (width.get() * pixel_ratio) as i32;
            draw(
                &Painter::on(canvas.unchecked_ref(), width, height, pixel_ratio, palette.paper),
                width,
                palette,
            );
        }
    });
    tag("div.plot")
        .attr("role", "img")
        .attr("aria-label", name)
        .attr("style", format!("height:{height}px"))
        .bind(frame)
        .child(tag("canvas").bind(canvas))
}
