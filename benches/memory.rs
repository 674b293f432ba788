//! A keyed check in memory, beside governor's.

mod support;

use std::{
    hash::Hash,
    hint::black_box,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    num::NonZeroU32,
    thread,
    time::Duration,
};

use governor::{Quota, RateLimiter, middleware::StateInformationMiddleware};
use ratelab::{Key, Limit, Limiter};
use support::{RATES, policy, race, row, shapes, shuffled, table};

fn main() {
    let columns = "keys | ratelab | governor | speed | governor, our hasher \
                   | whole decision | governor's whole decision";
    if table("Known keys in memory, ns per check", columns) {
        for count in [1, 10_000, 1_000_000] {
            known_keys("integers", count, |n| u64::from(n) * 7919);
            known_keys("IPv4", count, |n| {
                IpAddr::from(Ipv4Addr::from(n.wrapping_mul(2_654_435_761)))
            });
            known_keys("IPv6", count, |n| {
                IpAddr::from(Ipv6Addr::from(0x2001_0db8 << 96 | n as u128))
            });
            known_keys("15-byte strings", count, |n| format!("client-{n:08}"));
            known_keys("36-byte strings", count, |n| {
                format!("{n:08x}-58cc-4372-a567-0e02b2c3d479")
            });
        }
    }
    if table("Other traffic in memory, ns per check", "traffic | ratelab | governor | speed") {
        two_threads(1);
        two_threads(10_000);
        one_refused_key();
        new_keys("1,000,000 new keys", Limiter::DEFAULT_MAX_KEYS);
        new_keys("1,000,000 new keys, room for 100,000", 100_000);
    }
    let columns = format!("policy | {}", RATES.join(" | "));
    if table("Every policy in memory, ns per check with 1 / 1,000,000 clients", &columns) {
        for shape in shapes() {
            let cell =
                |rate| [1, 1_000_000].map(|count| format!("{:.0}", wide(shape, rate, count)));
            row(shape, RATES.map(|rate| cell(rate).join(" / ")));
        }
    }
}

fn known_keys<K: Key + Hash + Eq + Clone>(kind: &str, count: u32, key: impl Fn(u32) -> K) {
    let keys: Vec<K> = shuffled(1, 0..count).into_iter().map(key).collect();
    let (ours, theirs) = (roomy(), RateLimiter::keyed(roomy_quota()));
    // A limiter of its own, or it would find the other's entries in the cache.
    let whole = roomy();
    let hashed = RateLimiter::dashmap_with_hasher(roomy_quota(), hasher());
    let informed =
        RateLimiter::keyed(roomy_quota()).with_middleware::<StateInformationMiddleware>();
    // Met in another order than they are timed in, as a service's clients are.
    for key in shuffled(2, &keys) {
        _ = (
            ours.check(key),
            whole.check(key),
            theirs.check_key(key),
            hashed.check_key(key),
            informed.check_key(key),
        );
    }
    let [ours, theirs, hashed, whole, informed] = race(
        50,
        [
            &mut rounds(&keys, |key| ours.check(key).is_allowed()),
            &mut rounds(&keys, |key| theirs.check_key(key).is_ok()),
            &mut rounds(&keys, |key| hashed.check_key(key).is_ok()),
            &mut rounds(&keys, |key| black_box(&whole.check(key)).is_allowed()),
            &mut rounds(&keys, |key| {
                black_box(informed.check_key(key).map(|it| it.remaining_burst_capacity())).is_ok()
            }),
        ],
    );
    let others = [hashed, whole, informed].map(|nanos| format!("{nanos:.1}"));
    row(&format!("{count} {kind}"), versus(ours, theirs).into_iter().chain(others));
}

fn two_threads(count: u64) {
    let keys = [1, 2].map(|seed| shuffled(seed, 0..count));
    let (ours, theirs) = (roomy(), RateLimiter::keyed(roomy_quota()));
    fn on_both(keys: &[Vec<u64>; 2], check: impl Fn(&u64) -> bool + Sync) -> usize {
        thread::scope(|scope| {
            let work = |keys| std::iter::repeat_with(rounds(keys, &check)).take(25).sum::<usize>();
            let threads = keys.each_ref().map(|keys| scope.spawn(move || work(keys)));
            threads.map(|thread| thread.join().unwrap()).iter().sum()
        })
    }
    let [ours, theirs] = race(
        7,
        [&mut || on_both(&keys, |key| ours.check(key).is_allowed()), &mut || {
            on_both(&keys, |key| theirs.check_key(key).is_ok())
        }],
    );
    row(&format!("two threads, {count} keys"), versus(ours, theirs));
}

fn one_refused_key() {
    let ours = Limiter::new("1/1h".parse::<Limit>().unwrap());
    let theirs = RateLimiter::keyed(Quota::per_hour(NonZeroU32::MIN));
    _ = (ours.check(&7), theirs.check_key(&7));
    let [ours, theirs] = race(
        25,
        [
            &mut rounds(&[7], |key| !ours.check(key).is_allowed()),
            &mut rounds(&[7], |key| theirs.check_key(key).is_err()),
        ],
    );
    row("one refused key", versus(ours, theirs));
}

/// Governor has no bound, so it evicts nothing in either case.
fn new_keys(label: &str, max_keys: usize) {
    let keys = shuffled(1, 0..1_000_000_u64);
    let mut ours = || {
        let limiter = roomy().with_max_keys(max_keys).unwrap();
        all_pass(&keys, |key| limiter.check(key).is_allowed())
    };
    let mut theirs = || {
        let limiter = RateLimiter::keyed(roomy_quota());
        all_pass(&keys, |key| limiter.check_key(key).is_ok())
    };
    let [ours, theirs] = race(4, [&mut ours, &mut theirs]);
    row(label, versus(ours, theirs));
}

fn wide(shape: &str, rate: &str, count: u64) -> f64 {
    let (limiter, keys) = (Limiter::new(policy(shape, rate)), shuffled(1, 0..count));
    let check = |key: &u64| {
        black_box(limiter.check(key).is_allowed());
        true
    };
    all_pass(&keys, check);
    race(20, [&mut rounds(&keys, check)])[0]
}

/// A contender that goes round `keys`, a few milliseconds' worth of them each time it is called.
fn rounds<'a, K>(keys: &'a [K], check: impl Fn(&'a K) -> bool) -> impl FnMut() -> usize {
    let mut turns = keys.iter().cycle();
    move || all_pass(turns.by_ref().take(20_000), &check)
}

/// Returns how many checks it made.
#[inline(never)]
fn all_pass<'a, K: 'a>(
    keys: impl IntoIterator<Item = &'a K>,
    check: impl Fn(&'a K) -> bool,
) -> usize {
    let (mut passed, mut checks) = (0, 0);
    for key in keys {
        passed += usize::from(check(black_box(key)));
        checks += 1;
    }
    assert_eq!(passed, checks);
    checks
}

fn versus(ours: f64, theirs: f64) -> [String; 3] {
    [format!("{ours:.1}"), format!("{theirs:.1}"), format!("{:.2}x", theirs / ours)]
}

/// A bucket that never runs dry here, and refills too slowly for any key to expire.
fn roomy() -> Limiter {
    Limiter::new(format!("1/20s,size={SIZE}").parse::<Limit>().unwrap())
}

fn roomy_quota() -> Quota {
    Quota::with_period(Duration::from_secs(20)).unwrap().allow_burst(SIZE)
}

fn hasher() -> foldhash::fast::RandomState {
    foldhash::fast::RandomState::default()
}

const SIZE: NonZeroU32 = NonZeroU32::new(100_000_000).unwrap();
