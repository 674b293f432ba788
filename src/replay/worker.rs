//! The browser's side of a [`Session`]: messages in, files streamed, messages out.

use std::{
    cell::RefCell,
    io::{self, Read},
};

use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt, closure::Closure};
use web_sys::{DedicatedWorkerGlobalScope, File, FileReaderSync, MessageEvent};

use super::{
    Session, Source,
    protocol::{decode, encode},
};

/// Answers the page's messages for as long as the worker lives. Call it once, in a web worker.
pub fn serve() {
    let session = RefCell::new(Session::default());
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let message: Array = event.data().unchecked_into();
        let request = decode(&message.shift().unchecked_into::<Uint8Array>().to_vec());
        let request = request.expect_throw("it is out of date; reload the page");
        let files: Vec<File> = message.iter().map(JsCast::unchecked_into).collect();
        let send = |reply| post(&Uint8Array::from(&encode(&reply)[..]));
        session.borrow_mut().handle(request, &files, send);
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    post(&JsValue::NULL);
}

fn post(message: &JsValue) {
    scope().post_message(message).expect_throw("a reply could not be sent");
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

impl Source for File {
    fn name(&self) -> String {
        File::name(self)
    }

    fn size(&self) -> u64 {
        web_sys::Blob::size(self) as u64
    }

    fn open(&self) -> io::Result<impl Read> {
        let reader = FileReaderSync::new().map_err(unreadable)?;
        Ok(Slices { file: self, reader, next: 0.0, slice: Uint8Array::new_with_length(0) })
    }
}

/// Reads a file a slice at a time. A worker may block, so the readers need not be async.
struct Slices<'a> {
    file: &'a File,
    reader: FileReaderSync,
    next: f64,
    /// What is left of the last slice.
    slice: Uint8Array,
}

impl Read for Slices<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.slice.length() == 0 {
            let slice = self.file.slice_with_f64_and_f64(self.next, self.next + SLICE_BYTES);
            let bytes = slice.and_then(|slice| self.reader.read_as_array_buffer(&slice));
            self.slice = Uint8Array::new(&bytes.map_err(unreadable)?.into());
            self.next += SLICE_BYTES;
        }
        let left = self.slice.length();
        let length = buffer.len().min(left as usize);
        self.slice.subarray(0, length as u32).copy_to(&mut buffer[..length]);
        self.slice = self.slice.subarray(length as u32, left);
        Ok(length)
    }
}

fn unreadable(_: JsValue) -> io::Error {
    io::Error::other(
        "the browser cannot read it; if it has changed since it was chosen, choose a copy of it",
    )
}

/// Each slice is a round trip to another process.
const SLICE_BYTES: f64 = (16 << 20) as f64;
