//! Replays and searches against brute force.

use std::collections::BTreeMap;

use fastrand::Rng;
use ratelab::{
    Algorithm, Limit, Nanos, Policy, Rate, Verdict,
    replay::{Log, protocol::Curve},
};

use crate::support::*;

/// Each client's times and costs, in order.
type Traffic = BTreeMap<String, Vec<(Nanos, u64)>>;

/// A shuffled log with many requests at one instant and on windows' edges.
fn random_log(random: &mut Rng, clients: usize, requests: usize) -> (Log, Traffic) {
    let (mut text, mut traffic) = ("time,client,cost\n".to_owned(), Traffic::new());
    let costs = if random.bool() { 1..2 } else { 0..4 };
    for _ in 0..requests {
        let heaviest = random.usize(1..=clients);
        let client = format!("c{}", random.usize(..heaviest));
        let (at, cost) = (T0 + random.u64(..40) * 125 * MILLISECOND, random.u64(costs.clone()));
        text += &format!("{at},{client},{cost}\n");
        traffic.entry(client).or_default().push((at, cost));
    }
    traffic.values_mut().for_each(|requests| requests.sort_by_key(|&(at, _)| at));
    (open(text).0, traffic)
}

/// A policy but for its first limit's algorithm and count.
struct Recipe {
    size: Option<u64>,
    second: Option<Rate>,
    bans: bool,
}

impl Recipe {
    fn random(random: &mut Rng) -> Self {
        let second =
            format!("{}/3s", random.u8(8..30)).parse().ok().filter(|_| random.u8(..3) == 0);
        Self { size: random.bool().then(|| random.u64(1..9)), second, bans: random.u8(..3) == 0 }
    }

    fn policy(&self, algorithm: Algorithm, count: u64) -> Policy {
        let limit = Limit::new(algorithm, format!("{count}/1s").parse().unwrap());
        let size = self.size.filter(|_| algorithm.is_bucket());
        let mut policy = Policy::new(size.map_or(limit, |size| limit.with_size(size).unwrap()));
        if let Some(rate) = self.second {
            policy = policy.and(Limit::new(algorithm, rate)).unwrap();
        }
        if self.bans { policy.with_ban("3/2s".parse().unwrap()) } else { policy }
    }
}

fn verdicts(policy: &Policy, requests: &[(Nanos, u64)]) -> Vec<(Nanos, Verdict)> {
    let mut state = policy.new_state();
    requests.iter().map(|&(at, cost)| (at, policy.decide(&mut state, at, cost))).collect()
}

fn refusals(policy: &Policy, requests: &[(Nanos, u64)]) -> u64 {
    verdicts(policy, requests).iter().filter(|(_, verdict)| !verdict.is_allowed()).count() as u64
}

fn peak(verdicts: &[(Nanos, Verdict)]) -> u64 {
    let accepts = verdicts.iter().filter(|(_, verdict)| verdict.is_allowed());
    let left: Vec<_> =
        accepts.map(|(at, verdict)| at + verdict.delay().as_nanos() as u64).collect();
    let from =
        |&start: &Nanos| left.iter().filter(|at| (start..start + SECOND).contains(at)).count();
    left.iter().map(from).max().unwrap_or(0) as u64
}

#[test]
fn a_replay_equals_deciding_every_request_and_counting_every_slice() {
    for seed in 0..120 {
        let random = &mut Rng::with_seed(seed);
        let (clients, recipe, count) =
            (random.usize(1..40), Recipe::random(random), random.u64(1..16));
        let (log, traffic) = random_log(random, clients, 120);
        let policies = Algorithm::ALL.map(|algorithm| recipe.policy(algorithm, count));
        let outcome = log.replay(&policies);
        for (policy, totals) in policies.iter().zip(&outcome.totals) {
            let each: Vec<_> =
                traffic.values().map(|requests| verdicts(policy, requests)).collect();
            let all = || each.iter().flatten();
            let count = |is: fn(&Verdict) -> bool| all().filter(|(_, one)| is(one)).count() as u64;
            let mut bins = vec![0; outcome.timeline.offered.len()];
            for (at, _) in all().filter(|(_, verdict)| !verdict.is_allowed()) {
                bins[((at - outcome.timeline.start) / outcome.timeline.bin) as usize] += 1;
            }
            let refused = traffic.values().filter(|requests| refusals(policy, requests) > 0);
            assert_eq!(totals.accepted, count(|one| one.is_allowed()), "seed {seed}");
            assert_eq!(totals.rejected, 120 - totals.accepted);
            assert_eq!(totals.banned, count(|one| matches!(one, Verdict::Banned { .. })));
            assert_eq!(totals.never_fit, count(|one| matches!(one, Verdict::NeverFits { .. })));
            assert_eq!(
                (totals.clients_rejected, &totals.rejected_by_bin),
                (refused.count() as u64, &bins)
            );
            assert_eq!(Some(totals.peak), each.iter().map(|one| peak(one)).max(), "seed {seed}");
        }

        let sum =
            |requests: &Vec<_>| policies.iter().map(|policy| refusals(policy, requests)).sum();
        let mut sums: Vec<u64> = traffic.values().map(sum).filter(|&sum| sum > 0).collect();
        sums.sort_unstable_by(|one, other| other.cmp(one));
        assert_eq!(outcome.clients_affected, sums.len() as u64);
        sums.truncate(20);
        let listed = outcome.most_affected.iter();
        assert_eq!(listed.clone().map(|one| one.rejected.iter().sum()).collect::<Vec<u64>>(), sums);
        for affected in listed {
            let all = policies
                .iter()
                .flat_map(|policy| verdicts(policy, &traffic[&affected.client.name]));
            let first = all.filter(|(_, verdict)| !verdict.is_allowed()).map(|(at, _)| at).min();
            assert_eq!(Some(affected.first_rejected_at), first);
        }
    }
}

fn rejected_at(curve: &Curve, limit: u64) -> u64 {
    curve.points.iter().rfind(|point| point.limit <= limit).unwrap().clients_rejected
}

#[test]
fn the_search_equals_trying_every_limit() {
    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        let (recipe, (log, mut traffic)) = (Recipe::random(random), random_log(random, 6, 50));
        let left_out = Vec::from_iter(log.client_named("c0").filter(|_| random.bool()));
        traffic.retain(|name, _| left_out.is_empty() || name != "c0");
        let policies = Algorithm::ALL.map(|algorithm| recipe.policy(algorithm, 7));
        let limits = log.find_limit(&policies, recipe.size.is_some(), &left_out.repeat(2));
        assert_eq!(limits.clients, traffic.len() as u64);
        for curve in &limits.curves {
            let tried = (1..=70).chain([1_000_000]).map(|count| {
                let policy = recipe.policy(curve.algorithm, count);
                (count, traffic.values().filter(|one| refusals(&policy, one) > 0).count() as u64)
            });
            let mut smallest = None;
            for (count, rejected) in tried {
                assert_eq!(rejected_at(curve, count), rejected, "seed {seed}, limit {count}");
                smallest = smallest.or((rejected == 0).then_some(count));
            }
            assert_eq!(curve.spares_all, smallest, "seed {seed}");
        }
    }
}

#[test]
fn the_search_is_right_where_a_larger_sliding_counter_refuses_more() {
    let mut found = 0;
    for seed in 0..60 {
        let (log, traffic) = random_log(&mut Rng::with_seed(seed), 1, 30);
        let counter = |count| policy(&format!("sliding-counter:{count}/1s"));
        let refused: Vec<_> =
            (1..60).map(|count| refusals(&counter(count), &traffic["c0"])).collect();
        if refused.windows(2).any(|pair| pair[1] > pair[0]) {
            found += 1;
            let smallest = log.find_limit(&[counter(1)], false, &[]).curves[0].spares_all.unwrap();
            let (below, from) = refused.split_at(smallest as usize - 1);
            assert!(!below.contains(&0) && from.iter().all(|&count| count == 0), "seed {seed}");
        }
    }
    assert!(found > 0, "no case had a larger limit refuse more");
}

#[test]
fn shares_of_clients_round_towards_sparing_them() {
    // Of 1,999 clients, 19 may be refused at 99% and one at 99.9%.
    let burst = |client: usize| {
        format!("1710410400,c{client}\n").repeat(30_usize.saturating_sub(client).max(1))
    };
    let (log, _) = open((0..1999).map(burst).collect::<String>());
    let limits = log.find_limit(&each_algorithm("1/1s"), false, &[]);
    for curve in limits.curves {
        assert_eq!([curve.spares_all, curve.spares_99_9, curve.spares_99], [30, 29, 11].map(Some));
    }
    let most = &limits.most_demanding[0];
    assert_eq!((&*most.client.name, &most.limits), ("c0", &vec![Some(30); 5]));
}

#[test]
fn times_too_coarse_for_a_window_are_called_so() {
    let warning = |times: &str, rate| open(times).0.replay(&each_algorithm(rate)).too_coarse;
    let seconds = "1710410400\n1710410401";
    assert!(
        warning(seconds, "10/1s").unwrap().contains("whole seconds, too coarse for a window of 1s")
    );
    assert_eq!(warning(seconds, "10/10s"), None);
    assert_eq!(warning("1710410400\n1710410401.001", "10/1s"), None);
    assert!(
        warning("14.03.2024 10:00\n14.03.2024 10:01", "9/1m").unwrap().contains("whole minutes")
    );
}

#[test]
fn the_csv_lists_the_most_refused_first_and_keeps_formulas_text() {
    let rows = [("ada", 1), ("=1+1", 2), ("\"a,\"\"b\"\";@c\"", 3)];
    let rows = rows.map(|(client, count)| format!("1710410400,{client}\n").repeat(count)).concat();
    let csv = open(format!("time,client\n{rows}")).0.affected_csv(&[policy("fixed-window:1/1s")]);
    let expected = "client,requests,first rejected (UTC),rejected by fixed-window:1/1s\n\
        \"a,\"\"b\"\";'@c\",3,2024-03-14 10:00:00,2\n\
        '=1+1,2,2024-03-14 10:00:00,1\n";
    assert_eq!(csv, expected);
}

#[test]
fn a_request_keeps_at_most_32_bytes_even_with_a_cost_and_a_client_of_its_own() {
    let row = |n: u32| format!("1710410400,{},2\n", std::net::Ipv4Addr::from_bits(0x0A00_0000 + n));
    let (log, summary) = open(format!("time,ip,cost\n{}", (0..5000).map(row).collect::<String>()));
    assert_eq!(summary.clients, 5000);
    assert!(log.bytes() <= 32 * 5000, "{}", log.bytes());
}
