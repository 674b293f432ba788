//! From a file's bytes to its numbered lines, whatever its compression, encoding and line ends.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

/// A numbered line.
pub(super) type Line = (u64, Vec<u8>);

/// Streams lines that end in LF, CRLF or CR. Holds one line at most, beyond its read buffer.
pub(super) struct Lines<'a> {
    text: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    number: u64,
    after_cr: bool,
    max_length: usize,
}

impl<'a> Lines<'a> {
    pub(super) fn new(file: impl Read + 'a, max_length: usize) -> io::Result<Self> {
        let (start, file) = peek(file)?;
        let (start, bytes) =
            if start.starts_with(GZIP) { peek(MultiGzDecoder::new(file))? } else { (start, file) };
        let is_at = |offset, magic| start.get(offset..).is_some_and(|at| at.starts_with(magic));
        if let Some((.., kind)) = ARCHIVES.iter().find(|&&(offset, magic, _)| is_at(offset, magic))
        {
            let cure = "unpack or export it, and give the log as text or gzip";
            return Err(io::Error::other(format!("it is {kind}; {cure}")));
        }
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let (text, buffer) = (Box::new(text), vec![0; max_length + READ_SIZE]);
        Ok(Self { text, buffer, start: 0, end: 0, number: 0, after_cr: false, max_length })
    }

    /// The first lines, from the first that is not blank: enough to tell what the file is.
    pub(super) fn head(&mut self) -> io::Result<Vec<Line>> {
        let (mut head, mut bytes) = (Vec::new(), 0);
        while head.len() < HEAD_LINES
            && bytes < HEAD_BYTES
            && let Some((number, text)) = self.next()?
        {
            bytes += text.len();
            if bytes > 0 {
                head.push((number, text.to_vec()));
            }
        }
        Ok(head)
    }

    /// The next line's number and bytes, without its line end.
    #[inline]
    pub(super) fn next(&mut self) -> io::Result<Option<(u64, &[u8])>> {
        let mut searched = 0;
        let length = loop {
            if self.after_cr && self.start < self.end {
                self.start += usize::from(self.buffer[self.start] == b'\n');
                self.after_cr = false;
            }
            let unsearched = &self.buffer[self.start + searched..self.end];
            if let Some(offset) = memchr::memchr2(b'\n', b'\r', unsearched) {
                self.after_cr = unsearched[offset] == b'\r';
                break searched + offset;
            }
            searched = self.end - self.start;
            if searched > self.max_length || !self.fill()? {
                if searched == 0 {
                    return Ok(None);
                }
                break searched;
            }
        };
        self.number += 1;
        if length > self.max_length {
            return Err(self.too_long());
        }
        let line = &self.buffer[self.start..][..length];
        self.start = self.end.min(self.start + length + 1);
        Ok(Some((self.number, trim(line))))
    }

    fn fill(&mut self) -> io::Result<bool> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        let read = self.text.read(&mut self.buffer[self.end..][..READ_SIZE]).map_err(damaged)?;
        self.end += read;
        Ok(read > 0)
    }

    #[cold]
    fn too_long(&self) -> io::Error {
        let (line, most) = (self.number, self.max_length);
        io::Error::other(format!(
            "line {line} is longer than {most} bytes, the most that is read; \
             a log has one request on each line"
        ))
    }
}

/// A line without the padding that editors, `cat` and log rotation leave around it.
#[inline]
fn trim(mut line: &[u8]) -> &[u8] {
    while let [0, rest @ ..] | [0xEF, 0xBB, 0xBF, rest @ ..] = line {
        line = rest;
    }
    if line.trim_ascii_start().is_empty() { &[] } else { line }
}

/// A stream's first bytes, and the whole stream.
fn peek<'a>(mut stream: impl Read + 'a) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    stream.by_ref().take(512).read_to_end(&mut start).map_err(damaged)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

/// Only the gzip decoder fails in these ways, and its own words do not name the cause.
fn damaged(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            io::Error::other(format!("its gzip data is damaged or cut short ({error})"))
        }
        _ => error,
    }
}

/// Small enough that a line is still in the processor's cache when it is parsed.
const READ_SIZE: usize = 128 << 10;

const HEAD_LINES: usize = 200;
const HEAD_BYTES: usize = 1 << 20;

const GZIP: &[u8] = b"\x1f\x8b";

const ARCHIVES: [(usize, &[u8], &str); 6] = [
    (0, b"PK\x03\x04", "a zip archive or a spreadsheet"),
    (0, b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (0, b"\xfd7zXZ", "compressed with xz"),
    (4, b"1AY&SY", "compressed with bzip2"),
    (257, b"ustar\0", "a tar archive"),
    (257, b"ustar  \0", "a tar archive"),
];
