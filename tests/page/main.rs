//! The live view, mounted in a real browser.
#![cfg(target_arch = "wasm32")]

mod page;

use page::{Page, frames};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

const FOUR: [&str; 4] = ["token-bucket", "fixed-window", "sliding-log", "sliding-counter"];

#[wasm_bindgen_test]
async fn it_starts_by_itself_and_draws_both_kinds_of_tick() {
    let page = Page::open("").await;
    page.until(|| FOUR.iter().all(|lane| page.stat(lane, "rejected") > 0)).await;
    page.press("Pause").await;
    let totals = FOUR.map(|lane| page.stat(lane, "accepted") + page.stat(lane, "rejected"));
    assert_eq!(totals, [totals[0]; 4]);
    for lane in FOUR {
        assert!(page.pixels(lane, "--ink") > 100, "{lane} shows no accepted tick");
        assert!(page.pixels(lane, "--refused") > 10, "{lane} shows no rejected tick");
    }
}

#[wasm_bindgen_test]
async fn the_burst_gets_twice_the_limit_through_the_fixed_window_alone() {
    let page = Page::open("").await;
    page.press("Burst across boundary").await;
    page.until(|| page.text(".status").contains("let 20 through within 1 s")).await;
    assert_eq!(FOUR.map(|lane| page.stat(lane, "peak")), [11, 20, 10, 11]);
    assert!(page.text(".status").contains("a size you chose"));
}

#[wasm_bindgen_test]
async fn the_worst_case_reaches_the_bounds_in_the_table() {
    let page = Page::open("limit=7&size=3&window=1h").await;
    page.press("Add leaky bucket").await;
    page.press("Worst case").await;
    page.until(|| page.stat("sliding-counter", "peak") == 14).await;
    for (lane, bound) in FOUR.into_iter().chain(["leaky-bucket"]).zip([9, 14, 7, 14, 7]) {
        assert_eq!(page.stat(lane, "peak"), bound, "{lane}");
        assert_eq!(page.text(&format!("[data-bound={lane}]")), bound.to_string());
    }
}

#[wasm_bindgen_test]
async fn sliders_change_the_run_and_the_address() {
    let page = Page::open("").await;
    page.press("Pause").await;
    page.slide("Offered rate", 0).await;
    page.slide("Limit", 2).await;
    for _ in 0..5 {
        page.press("Send one").await;
    }
    assert_eq!(
        (page.stat("sliding-log", "accepted"), page.stat("sliding-log", "rejected")),
        (3, 2)
    );
    page.until(|| page.query() == "?rate=0&limit=3&window=1s").await;
}

#[wasm_bindgen_test]
async fn a_bad_value_in_the_address_names_itself_as_text_and_falls_back_alone() {
    let page = Page::open("rate=%3Cb%3Efast&limit=3").await;
    assert!(page.text("[role=alert]").contains("invalid rate \"<b>fast\""));
    page.until(|| page.stat("sliding-log", "rejected") > 0).await;
    assert_eq!(page.stat("sliding-log", "peak"), 3);
}

#[wasm_bindgen_test]
async fn pause_holds_step_sends_one_and_reset_clears() {
    let page = Page::open("").await;
    page.press("Pause").await;
    page.press("Reset").await;
    frames(10).await;
    assert_eq!(page.stat("fixed-window", "accepted"), 0);
    page.press("Step").await;
    assert_eq!(page.stat("fixed-window", "accepted"), 1);
}

#[wasm_bindgen_test]
async fn arrow_keys_explain_a_refusal_with_its_headers() {
    let page = Page::open("limit=2&rate=10").await;
    page.press("Pause").await;
    page.press("Reset").await;
    for _ in 0..4 {
        page.press("Step").await;
    }
    page.key("ArrowLeft").await;
    assert_eq!(page.text(".toolbar .heading"), "Request at 0.2 s");
    let caption = page.text("[data-algorithm=sliding-log] .caption");
    assert!(
        caption.starts_with("Refused: 2 of 2 used in the last 1 s, so no room; retry in 800 ms.")
    );
    assert!(caption.contains("429 X-RateLimit-Limit: 2") && caption.contains("Retry-After: 1"));
}

#[wasm_bindgen_test]
async fn a_fleet_reads_as_one_and_shows_what_its_store_costs() {
    for (sharing, peak, cost) in
        [("separate", 30, ""), ("shared", 10, "1 trip, +20 ms per request")]
    {
        let page = Page::open(&format!("rate=60&servers=3&sharing={sharing}")).await;
        page.until(|| page.stat("sliding-log", "rejected") > 30).await;
        assert_eq!(page.stat("sliding-log", "peak"), peak);
        assert_eq!(page.text("[data-algorithm=sliding-log] [data-stat=overhead]"), cost);
    }
}

#[wasm_bindgen_test]
async fn a_second_limit_and_a_ban_each_have_their_own_mark() {
    let page = Page::open("second=3/1m&ban=4/1m").await;
    page.until(|| page.stat("sliding-log", "rejected") > 10).await;
    assert!(page.pixels("sliding-log", "--second") > 10);
    assert!(page.pixels("sliding-log", "--ban") > 100);
    assert_eq!(page.pixels("sliding-log", "--refused"), 0);
}

/// The native tests hold the same totals, so a link runs the same in and out of the browser.
#[wasm_bindgen_test]
fn released_links_give_the_run_that_they_always_did() {
    use ratelab::{
        Algorithm,
        sim::{Settings, Simulation},
    };

    for line in include_str!("../fixtures/links-v1.txt").lines() {
        let (query, totals) = line.split_once(' ').unwrap();
        let pairs = web_sys::UrlSearchParams::new_with_str(query).unwrap();
        let mut simulation = Simulation::new(Settings::read(&|key| pairs.get(key)).0);
        simulation.run_until(30_000_000_000);
        assert_eq!(
            format!("{:?}", Algorithm::ALL.map(|it| simulation.lane(it).accepted())),
            totals
        );
    }
}
