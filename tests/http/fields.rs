use ratelab::{
    Decision, Policy,
    http::{HeaderMode, status},
};

const MILLISECOND: u64 = 1_000_000;
/// A quarter of a second into a minute.
const NOW: u64 = 1_800_000_000_250 * MILLISECOND;

/// The last decision on requests of these costs, all at `NOW`.
fn after(limits: &[&str], costs: &[u64]) -> Decision {
    let mut limits = limits.iter().map(|limit| limit.parse().unwrap());
    let first = Policy::new(limits.next().unwrap());
    let policy = limits.try_fold(first, Policy::and).unwrap();
    let mut state = policy.new_state();
    let decisions: Vec<_> = costs.iter().map(|&cost| policy.check(&mut state, NOW, cost)).collect();
    *decisions.last().unwrap()
}

fn lines(mode: &str, name: &str, decision: &Decision) -> Vec<String> {
    let (mode, mut lines): (HeaderMode, _) = (mode.parse().unwrap(), Vec::new());
    mode.fields(name, decision, |field, value| lines.push(format!("{}: {value}", field.name())));
    lines
}

#[test]
fn each_mode_describes_an_accept() {
    let decision = after(&["token-bucket:10/1m"], &[6]);
    assert_eq!(status(&decision), 200);
    assert_eq!(
        lines("legacy", "api", &decision),
        ["X-RateLimit-Limit: 10", "X-RateLimit-Remaining: 4", "X-RateLimit-Reset: 1800000037"]
    );
    assert_eq!(
        lines("draft-6", "api", &decision),
        [
            "RateLimit-Limit: 10",
            "RateLimit-Remaining: 4",
            "RateLimit-Reset: 36",
            "RateLimit-Policy: 10;w=60"
        ]
    );
    assert_eq!(
        lines("draft-10", "api", &decision),
        [r#"RateLimit-Policy: "api";q=10;w=60"#, r#"RateLimit: "api";r=4;t=6"#]
    );
}

#[test]
fn retry_after_is_whole_seconds_rounded_up() {
    for (wait, seconds) in [("1ns", 1), ("200ms", 1), ("1000ms", 1), ("1001ms", 2)] {
        let decision = after(&[&format!("sliding-log:1/{wait}")], &[1, 1]);
        assert_eq!(status(&decision), 429);
        for mode in ["legacy", "draft-6", "draft-10"] {
            assert_eq!(
                lines(mode, "api", &decision).pop().unwrap(),
                format!("Retry-After: {seconds}")
            );
        }
        assert!(lines("none", "api", &decision).is_empty());
    }
}

#[test]
fn a_cost_that_never_fits_is_refused_with_no_time_to_retry() {
    let decision = after(&["3/1s"], &[4]);
    assert_eq!(status(&decision), 429);
    assert!(lines("legacy", "api", &decision).iter().all(|line| line.starts_with("X-RateLimit")));
}

#[test]
fn on_a_refusal_no_draft_names_a_time_later_than_retry_after() {
    let decision = after(&["fixed-window:100/1h", "token-bucket:10/1m"], &[10, 1]);
    assert_eq!(
        lines("draft-10", "api", &decision),
        [
            r#"RateLimit-Policy: "api-1";q=100;w=3600, "api-2";q=10;w=60"#,
            r#"RateLimit: "api-1";r=90;t=6, "api-2";r=0;t=6"#,
            "Retry-After: 6"
        ]
    );
    assert_eq!(
        lines("draft-6", "api", &decision),
        [
            "RateLimit-Limit: 10",
            "RateLimit-Remaining: 0",
            "RateLimit-Reset: 6",
            "RateLimit-Policy: 100;w=3600, 10;w=60",
            "Retry-After: 6"
        ]
    );
}

#[test]
fn a_window_is_rounded_up_and_draft_6_lists_a_count_once() {
    let decision = after(&["5/100ms", "9/1s", "9/1500ms", "sliding-log:9/2s"], &[1]);
    assert_eq!(lines("draft-6", "api", &decision)[3], "RateLimit-Policy: 5;w=1, 9;w=2");
}

#[test]
fn a_name_cannot_break_out_of_its_quotes() {
    let policy = &lines("draft-10", "a\"\\\r\né", &after(&["1/1s"], &[1]))[0];
    assert_eq!(policy, r#"RateLimit-Policy: "a_____";q=1;w=1"#);
}

#[test]
fn modes_print_as_they_parse() {
    for mode in HeaderMode::ALL {
        assert_eq!(mode.to_string().parse(), Ok(mode));
    }
    assert_eq!("draft-7".parse::<HeaderMode>().unwrap_err().value(), "draft-7");
}
