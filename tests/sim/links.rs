use ratelab::sim::{Preset, Scale, Setting, Settings};

use crate::{S, accepted, read, run, settings};

/// Links that people may have saved, with what each lane accepts in 30 s. Never change a row.
const RELEASED_LINKS: &str = include_str!("../fixtures/links-v1.txt");

#[test]
fn released_links_give_the_run_that_they_always_did() {
    for line in RELEASED_LINKS.lines() {
        let (query, totals) = line.split_once(' ').unwrap();
        assert_eq!(settings(query).query(), query);
        assert_eq!(format!("{:?}", accepted(&run(query, 30 * S))), totals, "{query}");
    }
}

#[test]
fn a_bad_value_names_itself_and_falls_back_alone() {
    for setting in Setting::ALL {
        for bad in ["-1", "<b>", "1e99", "99999999999999999999999", "1/0s"] {
            let (found, errors) = read(&format!("{}={bad}&servers=2&rate=5", setting.key()));
            let [error] = &errors[..] else { panic!("{setting:?} {bad}: {errors:?}") };
            assert_eq!(error.field(), setting.key());
            assert!(error.to_string().contains(bad), "{error}");
            let others = settings("servers=2&rate=5");
            assert_eq!(Ok(found), others.with(setting, &Settings::default().text(setting)));
        }
    }
}

#[test]
fn garbled_addresses_give_settings_that_survive_their_own_link() {
    let pieces =
        ["1", "0", "00", "9", ".", "/", "s", "d", "ms", ",", "racy", "sliding-log", "é", " "];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3_000 {
        let pairs = Setting::ALL.map(|setting| {
            let value = (0..rng.usize(..5)).map(|_| pieces[rng.usize(..pieces.len())]);
            format!("{}={}", setting.key(), value.collect::<String>())
        });
        let (found, _) = read(&pairs.join("&"));
        assert_eq!(settings(&found.query()), found);
    }
}

#[test]
fn every_slider_stop_is_valid_and_finds_its_own_position() {
    use Setting::{Limit, Rate, RoundTrip, Servers, Size, Window};
    for (setting, least, most) in [
        (Rate, "0", "1000000"),
        (Limit, "1", "1000000"),
        (Size, "1", "1000000"),
        (Window, "100ms", "1d"),
        (Servers, "1", "16"),
        (RoundTrip, "100us", "1s"),
    ] {
        let scale = Scale::new(setting);
        assert_eq!((scale.stop(0), scale.stop(scale.last())), (least, most));
        for index in 0..=scale.last() {
            let moved = Settings::default().with(setting, scale.stop(index)).unwrap();
            assert_eq!(scale.position(&moved), index);
        }
    }
}

#[test]
fn presets_differ_from_each_other() {
    let queries: std::collections::HashSet<_> = Preset::ALL.map(|it| it.settings().query()).into();
    assert_eq!(queries.len(), Preset::ALL.len());
}
