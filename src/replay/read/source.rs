use std::{
    cell::Cell,
    fs,
    io::{self, Read},
    path::PathBuf,
};

/// A file to read a log from. It may be opened twice, since a late date can change what earlier
/// ones meant.
pub trait Source {
    /// What messages call it.
    fn name(&self) -> String;

    /// Its length in bytes, for reporting progress.
    fn size(&self) -> u64;

    /// Its bytes from the start.
    fn open(&self) -> io::Result<impl Read>;
}

impl Source for PathBuf {
    fn name(&self) -> String {
        self.display().to_string()
    }

    fn size(&self) -> u64 {
        self.metadata().map_or(0, |metadata| metadata.len())
    }

    fn open(&self) -> io::Result<impl Read> {
        fs::File::open(self)
    }
}

/// A name and the bytes that go by it.
impl<B: AsRef<[u8]>> Source for (&str, B) {
    fn name(&self) -> String {
        self.0.to_owned()
    }

    fn size(&self) -> u64 {
        self.1.as_ref().len() as u64
    }

    fn open(&self) -> io::Result<impl Read> {
        Ok(self.1.as_ref())
    }
}

/// Adds up the bytes that pass through it.
pub(super) struct Counted<'a, R>(pub(super) R, pub(super) &'a Cell<u64>);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| self.1.set(self.1.get() + read as u64))
    }
}
