//! Times as logs and spreadsheets spell them.

use jiff::{
    Timestamp,
    civil::DateTime,
    fmt::{
        strtime::{self, BrokenDownTime},
        temporal::{Pieces, PiecesOffset},
    },
    tz::Offset,
};

use super::number;
use crate::{Nanos, replay::protocol::DateOrder, setting::period::SECOND};

/// A time, and what had to be assumed to read it.
#[derive(Clone, Copy)]
pub(super) struct Time {
    pub(super) at: Nanos,
    /// If not, it was read as UTC.
    pub(super) has_zone: bool,
    pub(super) order: Order,
}

/// What a date says about the order of days and months in its log.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// It means the same either way.
    Silent,
    /// It is another date the other way round.
    Ambiguous,
    /// It is a date only in this order.
    Proves(DateOrder),
}

/// Reads times, trying first whatever the last one was.
pub(super) struct TimeParser {
    order: DateOrder,
    spelling: Spelling,
    last_text: Vec<u8>,
    last: Option<Time>,
}

#[derive(Clone)]
enum Spelling {
    Unix,
    Iso,
    /// A `strptime` pattern, with its order if days and months could be mistaken in it.
    Pattern(String, Option<DateOrder>),
}

impl TimeParser {
    /// A parser that reads ambiguous dates in `order`.
    pub(super) fn new(order: DateOrder) -> Self {
        Self { order, spelling: Spelling::Unix, last_text: Vec::new(), last: None }
    }

    #[inline]
    pub(super) fn parse(&mut self, text: &[u8]) -> Option<Time> {
        if text != self.last_text {
            self.last = self.spelling.parse(text).or_else(|| self.respell(text));
            text.clone_into(&mut self.last_text);
        }
        self.last
    }

    #[cold]
    fn respell(&mut self, text: &[u8]) -> Option<Time> {
        if !(9..=64).contains(&text.len()) || !text.iter().any(u8::is_ascii_digit) {
            return None;
        }
        let mut spellings =
            [Spelling::Unix, Spelling::Iso].into_iter().chain(patterns(text, self.order));
        let (time, spelling) = spellings.find_map(|one| Some((one.parse(text)?, one)))?;
        // One date in the other order must not turn the ambiguous ones after it.
        if !matches!(spelling, Spelling::Pattern(_, Some(order)) if order != self.order) {
            self.spelling = spelling;
        }
        Some(time)
    }
}

impl Spelling {
    #[inline]
    fn parse(&self, text: &[u8]) -> Option<Time> {
        let time = match self {
            Self::Unix => {
                Time { at: number::unix_time(text)?, has_zone: true, order: Order::Silent }
            }
            Self::Iso => {
                let pieces = Pieces::parse(text).ok()?;
                let offset = pieces.offset().as_ref().map(PiecesOffset::to_numeric_offset);
                if offset.is_none() && pieces.time_zone_annotation().is_some() {
                    return None;
                }
                civil(pieces.date().to_datetime(pieces.time()?), offset, Order::Silent)?
            }
            Self::Pattern(pattern, order) => {
                let parsed = strtime::parse(pattern, text).ok()?;
                let time = parsed.to_datetime().ok()?;
                let order = match *order {
                    Some(order) if time.day() > 12 => Order::Proves(order),
                    Some(_) if time.day() != time.month() => Order::Ambiguous,
                    _ => Order::Silent,
                };
                let is_utc = pattern.ends_with(['Z', 'C', 'T']);
                civil(time, parsed.offset().or(is_utc.then_some(Offset::UTC)), order)?
            }
        };
        (time.at < YEAR_2100).then_some(time)
    }
}

#[inline]
fn civil(time: DateTime, offset: Option<Offset>, order: Order) -> Option<Time> {
    let timestamp = offset.unwrap_or(Offset::UTC).to_timestamp(time).ok()?;
    let seconds = u64::try_from(timestamp.as_second()).ok()?;
    let fraction = u64::try_from(timestamp.subsec_nanosecond()).ok()?;
    let at = seconds.checked_mul(SECOND)?.checked_add(fraction)?;
    Some(Time { at, has_zone: offset.is_some(), order })
}

/// The patterns whose date and clock match the start of `text`.
fn patterns(text: &[u8], order: DateOrder) -> impl Iterator<Item = Spelling> {
    let starts = move |pattern: &str| BrokenDownTime::parse_prefix(pattern, text).is_ok();
    let mut ordered = [(DAY_FIRST, DateOrder::DayFirst), (MONTH_FIRST, DateOrder::MonthFirst)];
    ordered.sort_by_key(|&(_, other)| other != order);
    let ordered =
        ordered.into_iter().flat_map(|(dates, order)| dates.map(|date| (date, Some(order))));
    let dates = DATES.into_iter().map(|date| (date, None)).chain(ordered);
    dates.filter(move |(date, _)| starts(date)).flat_map(move |(date, order)| {
        let joined =
            JOINTS.iter().flat_map(move |joint| CLOCKS.map(|clock| [date, joint, clock].concat()));
        joined.filter(move |start| starts(start)).flat_map(move |start| {
            ZONES.map(|zone| Spelling::Pattern(format!("{start}{zone}"), order))
        })
    })
}

/// A time as `2024-03-01 10:00:00.25`, in UTC.
pub(in crate::replay) fn spell(at: Nanos) -> String {
    let time = Timestamp::from_nanosecond(at.into()).expect("64 bits of nanoseconds end in 2554");
    time.strftime("%Y-%m-%d %H:%M:%S%.f").to_string()
}

/// Later times are misread numbers, and would leave no room for the longest window after them.
const YEAR_2100: Nanos = 4_102_444_800 * SECOND;

const DATES: [&str; 16] = [
    "%d/%b/%Y",
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%a, %d %b %Y",
    "%a %b %d %Y",
    "%A, %B %d, %Y",
];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const JOINTS: [&str; 6] = [":", " ", "T", ", ", " @ ", " at "];
const CLOCKS: [&str; 5] = ["%H:%M:%S", "%H:%M:%S%.f", "%I:%M:%S%.f %p", "%H:%M", "%I:%M %p"];
const ZONES: [&str; 10] =
    [" %z", "", " %:z", " %:::z", " Z", " UTC", " GMT", " %z UTC", " GMT%z", " UTC%:z"];
