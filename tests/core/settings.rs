use std::{fmt::Display, str::FromStr};

use fastrand::Rng;
use ratelab::{Ban, Limit, Period, Rate};

#[test]
fn text_prints_back_as_it_was_written() {
    for text in ["500ms", "30s", "15m", "1h", "7d", "2w", "1500ms"] {
        assert_eq!(text.parse::<Period>().unwrap().to_string(), text);
    }
    for text in ["sliding-log:100/1m", "leaky-bucket:5/1s,size=20"] {
        assert_eq!(text.parse::<Limit>().unwrap().to_string(), text);
    }
    for text in ["5/1h", "5/1h,within=1m"] {
        assert_eq!(text.parse::<Ban>().unwrap().to_string(), text);
    }
}

#[test]
fn short_forms_mean_the_long_ones() {
    assert_eq!("250".parse::<Period>(), "250ms".parse());
    assert_eq!("10/s".parse::<Rate>(), "10/1s".parse());
    assert_eq!(" 10 / 1s ".parse::<Limit>(), "token-bucket:10/1s".parse());
}

#[test]
fn bad_durations_are_refused_with_the_value_and_the_form() {
    for text in [&("9".repeat(400) + "s"), "0s", "0", "-1m", "+1m", "1.5s", "1M", "s", "", "36526d"]
    {
        let message = text.parse::<Period>().unwrap_err().to_string();
        assert!(message.contains(&format!("\"{text}\"")) && message.contains("500ms"), "{message}");
    }
}

#[test]
fn bad_limits_name_the_field_at_fault() {
    for (text, field, value) in [
        ("10/", "rate", "10/"),
        ("100", "rate", "100"),
        ("bucket:1/s", "algorithm", "bucket"),
        ("sliding-log:0/1s", "count", "0"),
        ("sliding-log:1/0s", "window", "0s"),
        ("sliding-log:1/1s,size=2", "size", "2"),
        ("token-bucket:1/1d,size=1000000", "size", "1000000"),
        ("token-bucket:1/1s,burst=2", "option", "burst=2"),
    ] {
        let error = text.parse::<Limit>().unwrap_err();
        assert_eq!((error.field(), error.value()), (field, value));
        assert!(error.to_string().contains(text), "{error}");
    }
}

#[test]
fn garbled_text_is_an_error_or_prints_back_to_the_same_value() {
    fn round_trips<T: FromStr<Err: std::fmt::Debug> + Display + PartialEq>(text: &str) -> bool {
        let Ok(value) = text.parse::<T>() else { return false };
        assert!(value.to_string().parse::<T>().unwrap() == value, "{text}");
        true
    }
    let pieces = [
        "token-bucket:",
        "1",
        "0",
        "60",
        "18446744073709551615",
        "/",
        "1/",
        "s",
        "ms",
        "w",
        ",size=",
        ",within=",
        ":",
        ",",
        " ",
        "-",
        "é",
        "\0",
    ];
    let mut rng = Rng::with_seed(1);
    let mut valid = 0;
    for _ in 0..50_000 {
        let text: String = (0..rng.usize(..7)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let parsed = [round_trips::<Limit>, round_trips::<Ban>, round_trips::<Period>];
        valid += parsed.iter().filter(|round_trips| round_trips(&text)).count();
    }
    assert!(valid > 1_000, "only {valid} texts were valid");
}
