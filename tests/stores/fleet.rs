//! The page's simulated fleet against real limiters, on the same requests.

use ratelab::{
    Algorithm, AsyncLimiter, Limiter, ManualClock,
    sim::{Setting, Settings, Simulation},
};

use crate::{server::RedisServer, strict};

#[tokio::test]
async fn simulated_fleets_accept_what_real_servers_do() {
    let redis = RedisServer::start();
    for (sharing, ban) in
        [("separate", ""), ("shared", ""), ("first-pass", ""), ("shared", "40/2s")]
    {
        let changes = [
            (Setting::Rate, "60"),
            (Setting::Traffic, "random"),
            (Setting::Servers, "3"),
            (Setting::Sharing, sharing),
            (Setting::Ban, ban),
            // Redis expires records in real time, which this outlasts on however slow a machine.
            (Setting::Second, "1000/1d"),
        ];
        let change = |settings: Settings, (setting, text)| settings.with(setting, text).unwrap();
        let settings = changes.into_iter().fold(Settings::default(), change);
        let mut simulation = Simulation::new(settings);
        simulation.run_until(6_000_000_000);

        for algorithm in Algorithm::ALL {
            redis.run::<()>("FLUSHALL");
            let clock = ManualClock::new();
            let servers = [(); 3].map(|()| -> AsyncLimiter {
                let limiter = Limiter::new(settings.policy(algorithm)).with_clock(clock.clone());
                match settings.has_store() {
                    true => limiter.shared_with("api", redis.store(), strict()).unwrap(),
                    false => limiter.into(),
                }
            });
            let mut accepted = 0;
            for mark in simulation.history().within(0..simulation.now()) {
                clock.set(mark.first.at);
                let real = servers[mark.server].check("client").await.unwrap();
                assert_eq!(real.verdict(), mark.outcome(algorithm).decision.verdict());
                accepted += u64::from(real.is_allowed());
            }
            assert_eq!(accepted, simulation.lane(algorithm).accepted(), "{sharing}, {algorithm}");
        }
    }
}
