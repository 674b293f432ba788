use std::ops::Range;

/// The values of one line, by field. One record is filled again and again, with no allocation.
#[derive(Clone, Default)]
pub(super) struct Record {
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
    wanted: Vec<bool>,
}

impl Record {
    /// A record that keeps only `fields`.
    pub(super) fn of(fields: impl IntoIterator<Item = usize>) -> Self {
        let mut wanted = Vec::new();
        for field in fields {
            wanted.resize(wanted.len().max(field + 1), false);
            wanted[field] = true;
        }
        Self { bytes: Vec::new(), spans: vec![0..0; wanted.len()], wanted }
    }

    /// No field from this one on is wanted, so a splitter can stop there.
    #[inline]
    pub(super) fn width(&self) -> usize {
        self.wanted.len()
    }

    #[inline]
    pub(super) fn wants(&self, field: usize) -> bool {
        self.wanted.get(field) == Some(&true)
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.spans.fill(0..0);
    }

    #[inline]
    pub(super) fn set(&mut self, field: usize, value: &[u8]) {
        if self.wants(field) {
            let start = self.bytes.len();
            self.bytes.extend_from_slice(unquote(value));
            self.spans[field] = start..self.bytes.len();
        }
    }

    /// A field's value, which is empty if the line has none.
    #[inline]
    pub(super) fn get(&self, field: usize) -> &[u8] {
        self.spans.get(field).map_or(&[], |span| &self.bytes[span.clone()])
    }

    /// Every value, up to the last that is not empty.
    pub(super) fn values(&self) -> Vec<Vec<u8>> {
        let width = self.spans.iter().rposition(|span| !span.is_empty()).map_or(0, |last| last + 1);
        (0..width).map(|field| self.get(field).to_vec()).collect()
    }
}

#[inline]
fn unquote(value: &[u8]) -> &[u8] {
    match value.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner.trim_ascii(),
        value => value,
    }
}

/// Logs write a missing value as `-`.
#[inline]
pub(super) fn is_missing(value: &[u8]) -> bool {
    matches!(value, b"" | b"-")
}

/// The path in `/a?b`, `GET /a HTTP/1.1` or `GET https://example.com:443/a HTTP/2.0`.
pub(super) fn path_of(value: &[u8]) -> &[u8] {
    let method = value.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
    let target = value[method..].strip_prefix(b" ").unwrap_or(value);
    let target = &target[..memchr::memchr3(b' ', b'?', b'#', target).unwrap_or(target.len())];
    let scheme = target.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    match target[scheme..].strip_prefix(b"://") {
        Some(rest) => memchr::memchr(b'/', rest).map_or(b"/", |slash| &rest[slash..]),
        None => target,
    }
}
