use leptos::{
    html::{Canvas, Div},
    prelude::*,
};

use crate::ui::{
    browser::{self, Media},
    chart::{paint::Painter, palette::Palette},
};

/// A still picture, drawn again when its width, the colours or a signal that `draw` reads changes.
/// `draw` gets the width in device pixels.
pub fn drawing(
    name: String,
    height: f64,
    draw: impl Fn(&Painter, i32, Palette) + 'static,
) -> AnyView {
    let (frame, canvas) = (NodeRef::<Div>::new(), NodeRef::<Canvas>::new());
    let width = RwSignal::new(0.0);
    frame.on_load(move |frame| browser::watch_width(&frame, move |it| width.set(it)));
    let recoloured = Trigger::new();
    Media::new(browser::DARK).watch(move || recoloured.notify());
    Effect::new(move || {
        recoloured.track();
        if let (Some(canvas), 1.0..) = (canvas.get(), width.get()) {
            let (palette, pixel_ratio) = (Palette::read(), window().device_pixel_ratio());
            let width = (width.get() * pixel_ratio) as i32;
            draw(&Painter::on(&canvas, width, height, pixel_ratio, palette.paper), width, palette);
        }
    });
    view! {
        <div class="plot" role="img" aria-label=name style=format!("height:{height}px") node_ref=frame>
            <canvas node_ref=canvas></canvas>
        </div>
    }
    .into_any()
}
