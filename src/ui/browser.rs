//! The browser's services, each as one call.

use std::{
    cell::{Cell, OnceCell},
    rc::Rc,
};

use leptos::prelude::{LocalStorage, StoredValue, WithValue};
use leptos::prelude::{document, on_cleanup, window};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{Element, HtmlAnchorElement, MediaQueryList, ResizeObserver};

/// Calls `on_frame` with the time in milliseconds at every frame, until the view is unmounted.
pub fn every_frame(mut on_frame: impl FnMut(f64) + 'static) {
    let frames = Rc::new(Frames::default());
    let weak = Rc::downgrade(&frames);
    frames.callback.get_or_init(|| {
        Closure::new(move |time| {
            if let Some(frames) = weak.upgrade() {
                frames.request();
                on_frame(time);
            }
        })
    });
    frames.request();
    until_unmounted(frames, |frames| _ = window().cancel_animation_frame(frames.pending.get()));
}

#[derive(Default)]
struct Frames {
    callback: OnceCell<Closure<dyn FnMut(f64)>>,
    pending: Cell<i32>,
}

impl Frames {
    fn request(&self) {
        let request = |callback: &Closure<_>| {
            window().request_animation_frame(callback.as_ref().unchecked_ref()).ok()
        };
        self.pending.set(self.callback.get().and_then(request).unwrap_or_default());
    }
}

/// Calls `on_width` with an element's width in CSS pixels, now and whenever it changes.
pub fn watch_width(element: &Element, on_width: impl Fn(f64) + 'static) {
    let watched = element.clone();
    let callback = Closure::<dyn Fn()>::new(move || on_width(watched.client_width().into()));
    if let Ok(observer) = ResizeObserver::new(callback.as_ref().unchecked_ref()) {
        observer.observe(element);
        until_unmounted((observer, callback), |(observer, _)| observer.disconnect());
    }
}

fn until_unmounted<T: 'static>(value: T, stop: fn(&T)) {
    let stored = StoredValue::<T, LocalStorage>::new_local(value);
    on_cleanup(move || _ = stored.try_with_value(stop));
}

/// A media query that can be asked again cheaply.
pub struct Media(Option<MediaQueryList>);

impl Media {
    pub fn new(query: &str) -> Self {
        Self(window().match_media(query).ok().flatten())
    }

    pub fn matches(&self) -> bool {
        self.0.as_ref().is_some_and(MediaQueryList::matches)
    }

    /// Calls `on_change` whenever the answer changes, until the view is unmounted.
    #[cfg(feature = "replay-view")]
    pub fn watch(self, on_change: impl Fn() + 'static) {
        let Some(list) = self.0 else { return };
        let callback = Closure::<dyn Fn()>::new(on_change);
        list.set_onchange(Some(callback.as_ref().unchecked_ref()));
        until_unmounted((list, callback), |(list, _)| list.set_onchange(None));
    }
}

pub const DARK: &str = "(prefers-color-scheme: dark)";

/// Real time in milliseconds.
pub fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

/// Saves what `url` holds as a file.
pub fn download(name: &str, url: &str) {
    let link: HtmlAnchorElement = create("a");
    link.set_href(url);
    link.set_download(name);
    link.click();
}

/// Saves `text` as a file.
#[cfg(feature = "replay-view")]
pub fn download_text(name: &str, text: &str) {
    use web_sys::{Blob, Url};

    let blob = Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into()));
    if let Ok(url) = blob.and_then(|blob| Url::create_object_url_with_blob(&blob)) {
        download(name, &url);
        _ = Url::revoke_object_url(&url);
    }
}

pub fn create<T: JsCast>(tag: &str) -> T {
    document().create_element(tag).expect("the tag's name is valid").unchecked_into()
}

/// Puts `text` on the clipboard, and reports whether the browser allowed it.
pub fn copy(text: &str, report: impl Fn(bool) + Clone + 'static) {
    let clipboard = window().navigator().clipboard();
    // Pages served over plain HTTP have none.
    if clipboard.is_undefined() {
        return report(false);
    }
    let [done, failed] = [true, false].map(|is_done| {
        let report = report.clone();
        Closure::<dyn FnMut(_)>::new(move |_| report(is_done))
    });
    _ = clipboard.write_text(text).then2(&done, &failed);
    // Hands both to JavaScript's garbage collector.
    drop((done.into_js_value(), failed.into_js_value()));
}
