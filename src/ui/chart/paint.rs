//! Plotters on a canvas, sharp at any pixel ratio.

use std::ops::Range;

use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};
use plotters_canvas::CanvasBackend;
use web_sys::{HtmlCanvasElement, HtmlElement};

/// Draws flat shapes. `x` is in device pixels, as a viewport gives it, and `y` in CSS pixels.
///
/// A canvas call can fail only if the canvas is lost, and then there is nobody to tell.
pub struct Painter {
    area: Option<DrawingArea<CanvasBackend, Shift>>,
    pixel_ratio: f64,
}

impl Painter {
    /// Sizes `canvas` and fills it with `paper`.
    pub fn on(
        canvas: &HtmlCanvasElement,
        width: i32,
        height: f64,
        pixel_ratio: f64,
        paper: RGBColor,
    ) -> Self {
        resize(canvas, width, height, pixel_ratio);
        let area =
            CanvasBackend::with_canvas_object(canvas.clone()).map(|it| it.into_drawing_area());
        let painter = Self { area, pixel_ratio };
        painter.rect(0..width, 0.0..height, paper.into());
        painter
    }

    /// A painter for the part of this one from `x` and `y` on.
    pub fn inset(&self, x: i32, y: f64) -> Self {
        let area = self.area.as_ref().map(|area| area.margin(self.px(y), 0, x, 0));
        Self { area, ..*self }
    }

    /// CSS pixels as device pixels.
    pub fn px(&self, css: f64) -> i32 {
        (css * self.pixel_ratio).round() as i32
    }

    pub fn rect(&self, x: Range<i32>, y: Range<f64>, colour: RGBAColor) {
        let corners = [(x.start, self.px(y.start)), (x.end, self.px(y.end))];
        if let Some(area) = &self.area {
            _ = area.draw(&Rectangle::new(corners, colour.filled()));
        }
    }

    /// Bars that stand on the line `base`, or hang from it if their heights are negative.
    ///
    /// They make one polygon, since plotters-canvas has the browser parse a colour for each shape.
    pub fn bars(
        &self,
        base: f64,
        bars: &mut dyn Iterator<Item = (Range<i32>, f64)>,
        colour: RGBColor,
    ) {
        let foot = self.px(base);
        let mut outline = Vec::new();
        for (x, height) in bars {
            let head = self.px(base - height);
            outline.extend([(x.start, foot), (x.start, head), (x.end, head), (x.end, foot)]);
        }
        if let (Some(area), false) = (&self.area, outline.is_empty()) {
            _ = area.draw(&Polygon::new(outline, colour));
        }
    }

    pub fn line(&self, points: &[(i32, f64)], width: f64, colour: RGBAColor) {
        let points: Vec<_> = points.iter().map(|&(x, y)| (x, self.px(y))).collect();
        if let Some(area) = &self.area {
            _ = area
                .draw(&PathElement::new(points, colour.stroke_width(self.px(width).max(1) as u32)));
        }
    }

    /// Text of `size` CSS pixels, with its middle at `y`.
    pub fn text(&self, text: &str, (x, y): (i32, f64), size: f64, align: HPos, colour: RGBColor) {
        let font = FontDesc::new(FONTS.into(), size * self.pixel_ratio, FontStyle::Normal);
        let style = font.color(&colour).pos(Pos::new(align, VPos::Center));
        if let Some(area) = &self.area {
            _ = area.draw_text(text, &style, (x, self.px(y)));
        }
    }
}

/// Gives `canvas` one pixel for each of the device's. Only a change of size clears it.
pub fn resize(canvas: &HtmlCanvasElement, width: i32, height: f64, pixel_ratio: f64) {
    let size = (width as u32, (height * pixel_ratio).round() as u32);
    if (canvas.width(), canvas.height()) != size {
        canvas.set_width(size.0);
        canvas.set_height(size.1);
        let css_width = format!("{}px", f64::from(width) / pixel_ratio);
        _ = HtmlElement::style(canvas).set_property("width", &css_width);
    }
}

const FONTS: &str = "Inter, system-ui, sans-serif";
