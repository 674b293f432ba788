//! The settings' life in the address bar.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::UrlSearchParams;

use crate::{SettingError, sim::Settings};

/// One of the page's two views.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Page {
    Live,
    Replay,
}

impl Page {
    /// A relative link to this view with `settings`.
    pub fn link(self, settings: &Settings) -> String {
        let view = if self == Self::Replay { "view=replay&" } else { "" };
        format!("?{view}{}", settings.query())
    }

    pub fn absolute_link(self, settings: &Settings) -> String {
        let href = window().location().href().unwrap_or_default();
        format!("{}{}", href.split(['?', '#']).next().unwrap_or_default(), self.link(settings))
    }
}

pub fn read() -> (Settings, Vec<SettingError>) {
    let search = window().location().search().unwrap_or_default();
    let pairs = UrlSearchParams::new_with_str(&search).ok();
    Settings::read(&|key| pairs.as_ref()?.get(key))
}

/// Writes each change of `settings` to the address, no faster than browsers permit.
pub fn follow(page: Page, settings: RwSignal<Settings>) {
    let is_resting = RwSignal::new(false);
    Effect::new(move |written: Option<Settings>| {
        let (current, must_wait) = (settings.get(), is_resting.get());
        let written = written.unwrap_or(current);
        if must_wait || written == current {
            return written;
        }
        if let Ok(history) = window().history() {
            _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&page.link(&current)));
        }
        is_resting.set(true);
        set_timeout(move || _ = is_resting.try_set(false), REST);
        current
    });
}

/// Safari allows 100 changes in 30 seconds.
const REST: Duration = Duration::from_millis(320);
