//! CSV and its kin, a line at a time so that problems keep their line numbers.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::{layout::Split, record::Record};

pub(super) struct Delimited {
    reader: Box<Reader>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// How much of `bytes` and `ends` the row so far has filled.
    filled: (usize, usize),
    /// A row with values past this many has had its columns shifted.
    columns: usize,
    is_open: bool,
}

impl Delimited {
    pub(super) fn new(delimiter: u8, header: Option<usize>) -> Self {
        let reader = Box::new(ReaderBuilder::new().delimiter(delimiter).build());
        let columns = header.unwrap_or(usize::MAX);
        Self {
            reader,
            bytes: vec![0; 1024],
            ends: vec![0; 64],
            filled: (0, 0),
            columns,
            is_open: false,
        }
    }

    #[inline]
    pub(super) fn split(&mut self, line: &[u8], record: &mut Record) -> Split {
        if !line.is_empty() {
            self.feed(line);
        } else if !self.is_open {
            return Split::Blank;
        }
        self.is_open = !self.feed(b"\n");
        if self.is_open {
            return Split::Unfinished { bytes: self.filled.0 };
        }
        let (_, fields) = std::mem::take(&mut self.filled);
        let (mut start, mut width) = (0, 0);
        for (field, &end) in self.ends[..fields].iter().enumerate() {
            let value = &self.bytes[start..end];
            if !value.trim_ascii_start().is_empty() {
                record.set(field, value);
                width = field + 1;
            }
            start = end;
        }
        match width {
            0 => Split::Blank,
            _ if width > self.columns => Split::Malformed("it has more columns than the header"),
            _ => Split::Done,
        }
    }

    /// Returns whether the row is complete. `input` is not empty, which would mean the file's end.
    #[inline]
    fn feed(&mut self, mut input: &[u8]) -> bool {
        loop {
            let (bytes, ends) = (&mut self.bytes[self.filled.0..], &mut self.ends[self.filled.1..]);
            let (result, read, written, ended) = self.reader.read_record(input, bytes, ends);
            self.filled = (self.filled.0 + written, self.filled.1 + ended);
            input = &input[read..];
            match result {
                ReadRecordResult::Record => return true,
                _ if input.is_empty() => return false,
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                _ => self.bytes.resize(self.bytes.len() * 2, 0),
            }
        }
    }
}
