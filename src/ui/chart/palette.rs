use leptos::prelude::{document, window};
use plotters::style::RGBColor;

/// The stylesheet's colours, for drawing with.
#[derive(Clone, Copy)]
pub struct Palette {
    pub paper: RGBColor,
    pub ink: RGBColor,
    pub muted: RGBColor,
    pub rule: RGBColor,
    pub refused: RGBColor,
    pub second: RGBColor,
    pub ban: RGBColor,
    pub peak: RGBColor,
    pub peak_ink: RGBColor,
    pub accent: RGBColor,
}

impl Palette {
    /// The colours now in force, light or dark.
    pub fn read() -> Self {
        let root = document().document_element();
        let style = root.and_then(|root| window().get_computed_style(&root).ok().flatten());
        let colour = |name| {
            let value = style.as_ref().and_then(|style| style.get_property_value(name).ok());
            let hex = value.unwrap_or_default();
            let rgb = u32::from_str_radix(hex.trim_ascii().trim_start_matches('#'), 16);
            let [_, red, green, blue] = rgb.unwrap_or_default().to_be_bytes();
            RGBColor(red, green, blue)
        };
        Self {
            paper: colour("--paper"),
            ink: colour("--ink"),
            muted: colour("--muted"),
            rule: colour("--rule-strong"),
            refused: colour("--refused"),
            second: colour("--second"),
            ban: colour("--ban"),
            peak: colour("--peak"),
            peak_ink: colour("--peak-ink"),
            accent: colour("--accent"),
        }
    }
}
