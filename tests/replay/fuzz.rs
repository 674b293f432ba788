use fastrand::Rng;
use ratelab::replay::protocol::{Choices, Pick};

use crate::support::*;

const PIECES: [&[u8]; 26] = [
    b"\"",
    b"\\",
    b"[",
    b"]",
    b" [",
    b"{",
    b"}",
    b",",
    b";",
    b"\t",
    b" ",
    b"\r",
    b"\n",
    b"\0",
    b":",
    b".",
    b"-",
    b"\xff\xfe",
    b"\xc2\xa0",
    b"\xc3",
    b"e99",
    b"99999999999999999999",
    b"01/02/2024 1:00",
    b"1970-01-01T00:00:00+23:59",
    b"4102444799",
    b"#Fields:",
];

fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    let start = random.usize(..=bytes.len());
    let end = bytes.len().min(start + random.usize(..12));
    let piece = match random.u8(..5) {
        0 => Vec::new(),
        1 => vec![random.u8(..)],
        2 => bytes[start..end].repeat(3),
        _ => PIECES[random.usize(..PIECES.len())].to_vec(),
    };
    bytes.splice(start..if random.bool() { start } else { end }, piece);
}

#[test]
fn no_bytes_panic_a_reader_and_what_is_read_adds_up() {
    let (logs, policies) = (logs(), each_algorithm("1/1s"));
    let (mut answered, mut refused) = (0, 0);
    for seed in 0..600 {
        let random = &mut Rng::with_seed(seed);
        let mut bytes = logs[random.usize(..logs.len())].1.clone().into_bytes();
        if seed % 10 == 0 {
            bytes = gzip(bytes);
        }
        for _ in 0..1 << random.u8(..7) {
            damage(&mut bytes, random);
        }
        let mut choices = Choices::default();
        if let Ok((_, summary)) = try_read(&bytes, &choices) {
            let fields = summary.fields.available;
            let mut pick = || {
                random
                    .choice(&fields)
                    .filter(|_| random.bool())
                    .cloned()
                    .map_or(Pick::Detected, Pick::Field)
            };
            (choices.client, choices.cost) = (pick(), pick());
        }
        let Ok((log, summary)) = try_read(&bytes, &choices) else {
            refused += 1;
            continue;
        };
        answered += 1;
        let outcome = log.replay(&policies);
        assert_eq!(
            u64::from(outcome.timeline.offered.iter().sum::<u32>()),
            summary.requests,
            "seed {seed}"
        );
        assert_eq!(log.find_limit(&policies, seed % 2 == 0, &[]).clients, summary.clients);
        assert_eq!(
            log.affected_csv(&policies).lines().count() as u64,
            outcome.clients_affected + 1
        );
    }
    assert!(answered > 100 && refused > 100, "{answered} answered, {refused} refused");
}
