use crate::{
    Nanos,
    setting::period::{DAY, HOUR, MILLISECOND, MINUTE, SECOND},
};

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number / 1_000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1_000),
    }
}

/// `1 request`, or `1,200 requests`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `scaled` over ten to the power of `places`, with no trailing zeros: `(1250, 3)` is `1.25`.
pub fn decimal(scaled: u64, places: u32) -> String {
    match places {
        0 => scaled.to_string(),
        _ if scaled.is_multiple_of(10) => decimal(scaled / 10, places - 1),
        _ => {
            let (unit, places) = (10u64.pow(places), places as usize);
            format!("{}.{:0places$}", scaled / unit, scaled % unit)
        }
    }
}

/// A length of time such as `70 ms` or `2 h 5 min`, rounded up so that a wait is never too short.
pub fn span(nanos: Nanos) -> String {
    let in_two_units = |major: Nanos, major_name: &str, minor: Nanos, minor_name: &str| {
        let (minors, per_major) = (nanos.div_ceil(minor), major / minor);
        match (grouped(minors / per_major), minors % per_major) {
            (majors, 0) => format!("{majors} {major_name}"),
            (majors, minors) => format!("{majors} {major_name} {minors} {minor_name}"),
        }
    };
    match nanos {
        DAY.. => in_two_units(DAY, "d", HOUR, "h"),
        HOUR.. => in_two_units(HOUR, "h", MINUTE, "min"),
        MINUTE.. => in_two_units(MINUTE, "min", SECOND, "s"),
        SECOND.. => format!("{} s", decimal(nanos.div_ceil(10 * MILLISECOND), 2)),
        10_000_000.. => format!("{} ms", nanos.div_ceil(MILLISECOND)),
        MILLISECOND.. => format!("{} ms", decimal(nanos.div_ceil(100_000), 1)),
        1_000.. => format!("{} µs", nanos.div_ceil(1_000)),
        _ => format!("{nanos} ns"),
    }
}

/// An instant, to the millisecond: `12.357 s` into a run, or the time of day in UTC if `is_date`.
pub fn clock(at: Nanos, is_date: bool) -> String {
    let millis = at % MINUTE / MILLISECOND;
    if at < MINUTE && !is_date {
        return format!("{} s", decimal(millis, 3));
    }
    let hours = if is_date { at % DAY / HOUR } else { at / HOUR };
    let pad = if millis < 10_000 { "0" } else { "" };
    format!("{hours:02}:{:02}:{pad}{}", at % HOUR / MINUTE, decimal(millis, 3))
}
