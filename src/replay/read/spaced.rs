//! Lines of words, where "quotes" and [brackets] group: web servers' and load balancers' logs.

use memchr::{memchr, memchr2};

use super::{
    clients::is_address,
    record::{Record, is_missing},
};

/// The names of a combined line's fields. nginx's default format adds `X-Forwarded-For`.
pub(super) fn combined_names(values: &[Vec<u8>]) -> &'static str {
    const NAMES: &str = "address user time path status bytes referer user_agent forwarded";
    let has_forwarded = values.get(8).is_some_and(|value| is_missing(value) || is_address(value));
    let count = values.len().min(8 + usize::from(has_forwarded));
    NAMES.match_indices(' ').nth(count - 1).map_or(NAMES, |(end, _)| &NAMES[..end])
}

/// The names of the fields of AWS's application, network and classic load balancers.
pub(super) const BALANCERS: [&str; 3] = [
    "type time elb client target request_processing_time target_processing_time \
     response_processing_time elb_status_code target_status_code received_bytes sent_bytes path \
     user_agent ssl_cipher ssl_protocol target_group_arn trace_id domain_name chosen_cert_arn \
     matched_rule_priority request_creation_time",
    "type version time elb listener client destination connection_time tls_handshake_time \
     received_bytes sent_bytes",
    "time elb client backend request_processing_time backend_processing_time \
     response_processing_time elb_status_code backend_status_code received_bytes sent_bytes path \
     user_agent",
];

/// Sets each word of `line` as a field, from field `first` on.
#[inline]
pub(super) fn split(line: &[u8], first: usize, record: &mut Record) {
    let mut rest = line;
    for field in first..record.width() {
        let (word, after) = match rest.trim_ascii_start() {
            [] => return,
            [b'"', quoted @ ..] => cut(quoted, closing_quote(quoted)),
            text => bracketed(text).unwrap_or_else(|| cut(text, memchr2(b' ', b'\t', text))),
        };
        record.set(field, word);
        rest = after;
    }
}

/// Splits `address ident user [time] "request" ...`, whatever a collector has put in front of it.
#[inline]
pub(super) fn split_combined(line: &[u8], record: &mut Record) -> Option<()> {
    // Text copied from a web page has no-break spaces.
    let respaced = || String::from_utf8_lossy(line).replace('\u{a0}', " ");
    split_plain(line, record).or_else(|| split_plain(respaced().as_bytes(), record))
}

#[inline]
fn split_plain(line: &[u8], record: &mut Record) -> Option<()> {
    let opens_time = |&at: &usize| {
        let follows_space = at > 0 && matches!(line[at - 1], b' ' | b'\t');
        follows_space
            && matches!(
                line[at + 1..],
                [b'0'..=b'9', _, b'/', ..] | [b'0'..=b'9', _, _, _, b'-', ..]
            )
    };
    let open = memchr::memchr_iter(b'[', line).find(opens_time)?;
    let (address, user) = match line[..open].strip_suffix(b" - - ") {
        Some(address) if address.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.')) => {
            (address, &b"-"[..])
        }
        _ => address_and_user(line[..open].trim_ascii())?,
    };
    record.set(0, address);
    record.set(1, user);
    split(&line[open..], 2, record);
    Some(())
}

/// The address is the third word from the right, or further left if the user's name has spaces.
fn address_and_user(prefix: &[u8]) -> Option<(&[u8], &[u8])> {
    // HAProxy has only the address after syslog's tag.
    let last = last_word(prefix);
    if prefix[..prefix.len() - last.len()].ends_with(b": ") && is_address(last) {
        return Some((last, &[]));
    }
    let spaces = memchr::memrchr2_iter(b' ', b'\t', prefix);
    let ends = spaces.filter(|&end| !prefix[end - 1].is_ascii_whitespace());
    let mut candidates = ends.clone().skip(1).take(MAX_WORDS_IN_USER);
    let address = candidates.find_map(|end| Some((last_address(&prefix[..end])?, end)));
    let host_name = || ends.clone().nth(1).map(|end| (last_word(&prefix[..end]), end));
    let Some((address, end)) = address.or_else(host_name) else {
        // A format that leaves out the ident, or the user too.
        let (address, user) = cut(prefix, memchr(b' ', prefix));
        return Some((last_address(address)?, user));
    };
    let ident_and_user = prefix[end..].trim_ascii_start();
    Some((address, cut(ident_and_user, memchr2(b' ', b'\t', ident_and_user)).1))
}

/// The address or the list of forwarded addresses that `text` ends with.
fn last_address(text: &[u8]) -> Option<&[u8]> {
    let word = last_word(text);
    if !is_address(word) {
        // grep puts a file's name and a colon in front.
        let after_colons = memchr::memchr_iter(b':', word).map(|colon| &word[colon + 1..]);
        return after_colons.take(2).find(|rest| is_address(rest));
    }
    let mut start = text.len() - word.len();
    while let Some(before) = text[..start].trim_ascii_end().strip_suffix(b",")
        && is_address(last_word(before))
    {
        start = before.len() - last_word(before).len();
    }
    Some(&text[start..])
}

fn last_word(text: &[u8]) -> &[u8] {
    text.rsplit(|byte| matches!(byte, b' ' | b'\t' | b',' | b'"' | b'|')).next().unwrap_or(text)
}

/// What is in the brackets that `text` starts with, unless a port follows them, and the rest.
#[inline]
fn bracketed(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let inner = text.strip_prefix(b"[")?;
    let (word, after) = cut(inner, Some(memchr(b']', inner)?));
    (!after.starts_with(b":")).then_some((word, after))
}

/// Apache writes a quote inside quotes as `\"`.
#[inline]
fn closing_quote(text: &[u8]) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + memchr2(b'"', b'\\', text.get(from..)?)?;
        if text[at] == b'"' {
            return Some(at);
        }
        from = at + 2;
    }
}

/// What stands before and after the byte at `at`. A line that is cut short has no such byte.
#[inline]
fn cut(text: &[u8], at: Option<usize>) -> (&[u8], &[u8]) {
    at.map_or((text, &[]), |at| (&text[..at], &text[at + 1..]))
}

const MAX_WORDS_IN_USER: usize = 4;
