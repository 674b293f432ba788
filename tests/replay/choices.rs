use ratelab::replay::protocol::{Choices, Pick};

use crate::support::*;

const NGINX: &str = r#"
10.0.0.1 - ada [14/Mar/2024:10:00:00 +0000] "GET /api/a?x=1 HTTP/1.1" 200 7 "-" "curl" "192.0.2.66, 203.0.113.7"
10.0.0.1 - - [14/Mar/2024:10:00:01 +0000] "GET /api/a?x=2 HTTP/1.1" 304 - "-" "curl" "203.0.113.8, 10.0.0.2"
192.0.2.9 - - [14/Mar/2024:10:00:02 +0000] "GET /about HTTP/1.1" 200 9 "-" "a \"b\"" "-"
192.0.2.9 - - [14/Mar/2024:10:00:03 +0000] "GET /about HTTP/1.1" 200 9 "-" "curl" "198.51.100.1"
"#;

#[test]
fn any_field_can_be_the_client() {
    let keys = |field| clients(&try_read(NGINX, &by_client(field)).unwrap());
    assert_eq!(keys("path"), ["/about", "/about", "/api/a", "/api/a"]);
    assert_eq!(keys("User_Agent"), [r#"a \"b\""#, "curl", "curl", "curl"]);
    let nobody = Choices { client: Pick::Nothing, ..Choices::default() };
    assert_eq!(clients(&try_read(NGINX, &nobody).unwrap()), ["all requests"; 4]);
}

#[test]
fn requests_with_no_client_are_counted_and_never_share_a_bucket() {
    let (_, summary) = try_read(NGINX, &by_client("user")).unwrap();
    assert_eq!((summary.requests, summary.without_client), (1, 3));
    assert_eq!(summary.notes, ["Requests left out for having no value in \"user\": 3."]);
}

#[test]
fn forwarded_addresses_are_read_from_the_right_past_trusted_proxies() {
    let keys = |choices| clients(&try_read(NGINX, &choices).unwrap());
    assert_eq!(
        keys(by_client("forwarded")),
        ["10.0.0.2", "192.0.2.9", "198.51.100.1", "203.0.113.7"]
    );
    for others in [by_client("forwarded"), Choices::default()] {
        let trusting = Choices { trusted_proxies: vec!["10.0.0.0/8".into()], ..others };
        assert_eq!(keys(trusting), ["192.0.2.9", "192.0.2.9", "203.0.113.7", "203.0.113.8"]);
    }
}

#[test]
fn a_nested_json_field_can_be_chosen_even_if_it_first_appears_late() {
    let plain = "{\"ts\":1710410400,\"request\":{\"remote_ip\":\"10.0.0.1\",\"headers\":null}}\n";
    let late = plain.replace("null", r#"{"X-Forwarded-For":["192.0.2.66","203.0.113.7"]}"#);
    let read = try_read(plain.repeat(250) + &late, &by_client("request.headers.X-Forwarded-For"));
    assert_eq!(clients(&read.unwrap())[249..], ["10.0.0.1", "203.0.113.7"]);
}

#[test]
fn the_time_and_the_cost_can_be_chosen() {
    let bytes = Choices { cost: Pick::Field("bytes".into()), ..Choices::default() };
    let costs = requests(&try_read(NGINX, &bytes).unwrap()).into_iter().map(|(.., cost)| cost);
    assert_eq!(costs.collect::<Vec<_>>(), [7, 0, 9, 9]);

    let text = "received,time,cost\n1710410400,1710410409,5";
    assert_eq!(requests(&open(text))[0], ("all requests".into(), T0 + 9 * SECOND, 5));
    let other =
        Choices { time: Some("received".into()), cost: Pick::Nothing, ..Choices::default() };
    assert_eq!(requests(&try_read(text, &other).unwrap())[0], ("all requests".into(), T0, 1));
}

#[test]
fn a_path_prefix_filters_every_format() {
    for (_, text) in logs() {
        for prefix in ["/b", "b"] {
            let choices = Choices { path_prefix: prefix.into(), ..Choices::default() };
            let read = try_read(text.repeat(8), &choices).unwrap();
            assert_eq!((clients(&read), read.1.filtered_out), (vec!["192.0.2.2".into(); 8], 16));
        }
    }
}

#[test]
fn a_choice_that_cannot_be_met_says_why_and_offers_the_fields() {
    let prefix = |prefix: &str| Choices { path_prefix: prefix.into(), ..Choices::default() };
    for (text, choices, cause) in [
        (NGINX, by_client("tenant"), "no field \"tenant\", only address, user, time"),
        (NGINX, by_client("referer"), "No request has a value in field \"referer\""),
        (NGINX, prefix("/shop"), "None of the 4 requests has a path that starts with \"/shop\""),
        (NGINX, Choices { time: Some("status".into()), ..prefix("") }, "line 2: \"200\" in field"),
        ("1710410400", prefix("/shop"), "no path to filter by"),
    ] {
        let error = try_read(text, &choices).unwrap_err();
        assert!(error.message.contains(cause) && error.fields.is_some(), "{error}");
    }
    let choices = Choices { trusted_proxies: vec!["10.0.0.0/33".into()], ..Choices::default() };
    assert!(try_read(NGINX, &choices).unwrap_err().message.contains("10.0.0.0/33"));
}

#[test]
fn the_servers_own_address_is_not_the_client_and_one_client_in_all_is_pointed_out() {
    let line = |user| {
        format!("{{\"ts\":1710410400,\"host_ip\":\"10.0.0.5\",\"user_ip\":\"192.0.2.{user}\"}}\n")
    };
    let log = line(1) + &line(2);
    let doubts = |choices| {
        let (_, summary) = try_read(&log, &choices).unwrap();
        (summary.clients, summary.notes.concat().contains("a proxy or the server"))
    };
    assert_eq!([doubts(Choices::default()), doubts(by_client("host_ip"))], [(2, false), (1, true)]);
}
