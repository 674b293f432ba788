use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{ErrorEvent, File, MessageEvent, Worker};

use super::{
    outbox::Outbox,
    protocol::{Choices, Question, Reply, Request, decode, encode},
};

/// The page's handle on the replay worker. Dropping the last clone ends the worker.
///
/// Nothing is lost by calling it before the worker has loaded. While the worker is busy, only the
/// newest question of each kind waits. Opening or choosing drops the questions asked before it, and
/// no reply about the earlier log arrives after it.
#[derive(Clone)]
pub struct Remote(Rc<Shared>);

struct Shared {
    url: String,
    on_reply: Box<dyn Fn(Reply)>,
    on_error: Box<dyn Fn(String)>,
    /// `None` for the sample.
    files: RefCell<Option<Vec<File>>>,
    link: RefCell<Option<Link>>,
}

/// One life of the worker.
struct Link {
    worker: Worker,
    outbox: Outbox,
    start_timer: i32,
    _handlers: [Closure<dyn Fn(JsValue)>; 3],
}

impl Remote {
    /// Starts the worker whose script is at `url`.
    ///
    /// `on_error` gets a sentence if the worker fails to load or dies. Its log is then gone, and
    /// the next open or [`choose`](Self::choose) starts another worker. Both callbacks may use the
    /// handle.
    pub fn spawn(
        url: &str,
        on_reply: impl Fn(Reply) + 'static,
        on_error: impl Fn(String) + 'static,
    ) -> Self {
        let remote = Self(Rc::new(Shared {
            url: url.to_owned(),
            on_reply: Box::new(on_reply),
            on_error: Box::new(on_error),
            files: RefCell::new(Some(Vec::new())),
            link: RefCell::default(),
        }));
        remote.start();
        remote
    }

    /// Reads `files` as one log.
    pub fn open(&self, files: Vec<File>, choices: Choices) {
        self.0.files.replace(Some(files));
        self.choose(choices);
    }

    /// Reads pasted text.
    pub fn open_text(&self, text: &str, choices: Choices) {
        match File::new_with_str_sequence(&Array::of1(&text.into()), "pasted text") {
            Ok(file) => self.open(vec![file], choices),
            Err(_) => self.fail("The browser could not hold the pasted text."),
        }
    }

    /// Reads the synthetic sample.
    pub fn open_sample(&self, choices: Choices) {
        self.0.files.replace(None);
        self.choose(choices);
    }

    /// Reads whatever was opened last again, with other choices.
    pub fn choose(&self, choices: Choices) {
        if self.with_link(|link| link.outbox.worker_is_reading()).unwrap_or(true) {
            self.start();
        }
        let is_sample = self.0.files.borrow().is_none();
        self.send(if is_sample { Request::ReadSample(choices) } else { Request::Read(choices) });
    }

    /// Asks about the log, once it has been read.
    pub fn ask(&self, question: Question) {
        self.send(Request::Ask(question));
    }

    /// Ends the worker, and with it all work and the log. Nothing more arrives until the next open.
    pub fn cancel(&self) {
        self.0.link.take();
    }

    fn start(&self) {
        match Link::new(&Rc::downgrade(&self.0), &self.0.url) {
            Ok(link) => drop(self.0.link.replace(Some(link))),
            Err(_) => self.fail(NOT_LOADED),
        }
    }

    fn send(&self, request: Request) {
        self.with_link(|link| link.outbox.push(request));
        self.flush();
    }

    /// A message is an array of the encoded request and then its files.
    fn flush(&self) {
        let Some(request) = self.with_link(|link| link.outbox.pop()).flatten() else { return };
        let message = Array::of1(&Uint8Array::from(&encode(&request)[..]));
        if let (Request::Read(_), Some(files)) = (&request, &*self.0.files.borrow()) {
            for file in files {
                message.push(file);
            }
        }
        if let Some(Err(_)) = self.with_link(|link| link.worker.post_message(&message)) {
            self.fail("The browser could not hand the files to the replay worker.");
        }
    }

    /// The worker's first message is empty, and says that it has started.
    fn on_message(&self, event: JsValue) {
        let data = event.unchecked_into::<MessageEvent>().data();
        let reply = match data.dyn_ref::<Uint8Array>().map(|bytes| decode(&bytes.to_vec())) {
            Some(None) => return self.fail("The replay worker is out of date. Reload the page."),
            reply => reply.flatten(),
        };
        let is_stale = self.with_link(|link| {
            link.stop_timer();
            if !matches!(reply, Some(Reply::Progress(_))) {
                link.outbox.worker_is_free();
            }
            link.outbox.replies_are_stale()
        });
        self.flush();
        if let (Some(reply), Some(false)) = (reply, is_stale) {
            (self.0.on_reply)(reply);
        }
    }

    fn on_error(&self, event: JsValue) {
        match event.dyn_ref::<ErrorEvent>() {
            Some(error) => self.fail(&format!("The replay worker stopped: {}", error.message())),
            None => self.fail(NOT_LOADED),
        }
    }

    fn fail(&self, message: &str) {
        self.cancel();
        (self.0.on_error)(message.to_owned());
    }

    fn with_link<T>(&self, action: impl FnOnce(&mut Link) -> T) -> Option<T> {
        self.0.link.borrow_mut().as_mut().map(action)
    }
}

impl Link {
    fn new(shared: &Weak<Shared>, url: &str) -> Result<Self, JsValue> {
        let handler = |handle: fn(&Remote, JsValue)| {
            let shared = shared.clone();
            Closure::<dyn Fn(JsValue)>::new(move |event| {
                if let Some(shared) = shared.upgrade() {
                    handle(&Remote(shared), event);
                }
            })
        };
        let (on_message, on_error) = (handler(Remote::on_message), handler(Remote::on_error));
        let on_timeout = handler(|remote, _| remote.fail(NOT_LOADED));
        let worker = Worker::new(url)?;
        worker.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        worker.set_onerror(Some(on_error.as_ref().unchecked_ref()));
        let start_timer = web_sys::window()
            .ok_or(JsValue::NULL)?
            .set_timeout_with_callback_and_timeout_and_arguments_0(
                on_timeout.as_ref().unchecked_ref(),
                START_TIMEOUT_MS,
            )?;
        let _handlers = [on_message, on_error, on_timeout];
        Ok(Self { worker, outbox: Outbox::default(), start_timer, _handlers })
    }

    fn stop_timer(&self) {
        if let Some(window) = web_sys::window() {
            window.clear_timeout_with_handle(self.start_timer);
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.stop_timer();
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

/// A worker whose script loads but whose WebAssembly does not raises no event at all.
const START_TIMEOUT_MS: i32 = 20_000;

const NOT_LOADED: &str = "The replay worker could not be loaded. Check the connection and retry.";
