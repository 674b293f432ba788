use ratelab::{
    Policy,
    replay::{
        Session,
        protocol::{Choices, ClientId, Question, Reply, Request, decode, encode},
    },
};

use crate::support::{each_algorithm, policy};

/// The replies to a request, all of them having crossed the wire.
fn exchange(session: &mut Session, request: &Request, text: &str) -> Vec<Reply> {
    let mut replies = Vec::new();
    let received = decode(&encode(request)).unwrap();
    assert_eq!(&received, request);
    session
        .handle(received, &[("log", text)], |reply| replies.push(decode(&encode(&reply)).unwrap()));
    replies
}

fn ask(session: &mut Session, question: Question) -> Reply {
    exchange(session, &Request::Ask(question), "").pop().unwrap()
}

fn spares_all(session: &mut Session, policies: Vec<Policy>, left_out: &[ClientId]) -> Option<u64> {
    match ask(
        session,
        Question::FindLimit { policies, keep_size: false, left_out: left_out.to_vec() },
    ) {
        Reply::Limits(limits) => limits.curves[0].spares_all,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_sample_is_labelled_and_its_scraper_is_what_needs_the_large_limit() {
    let session = &mut Session::default();
    let read = exchange(session, &Request::ReadSample(Choices::default()), "").pop();
    assert!(
        matches!(read, Some(Reply::Read(summary)) if summary.synthetic && summary.unreadable == 0)
    );
    let Reply::Replayed(outcome) =
        ask(session, Question::Replay { policies: each_algorithm("10/1s") })
    else {
        panic!("no outcome");
    };
    let [scraper, app] = [0, 1].map(|place| &outcome.most_affected[place].client);
    assert_eq!([&scraper.name, &app.name], ["scraper", "bursty-app"]);
    let sent = ask(session, Question::Client(app.id));
    assert!(matches!(sent, Reply::Client(sent) if sent.times.len() as u64 == app.requests));

    let mut need =
        |left_out| spares_all(session, vec![policy("sliding-log:100/1m")], left_out).unwrap();
    assert!(need(&[]) > 1000 && need(std::slice::from_ref(&scraper.id)) < 100);
}

#[test]
fn a_search_is_never_answered_from_another_window_or_log() {
    let (session, read) = (&mut Session::default(), Request::Read(Choices::default()));
    exchange(session, &read, "1710410400\n1710410405");
    assert_eq!(spares_all(session, vec![policy("sliding-log:9/1s")], &[]), Some(1));
    assert_eq!(spares_all(session, vec![policy("sliding-log:9/1m")], &[]), Some(2));
    exchange(session, &read, "1710410400\n1710410405\n1710410406");
    assert_eq!(spares_all(session, vec![policy("sliding-log:9/1m")], &[ClientId(7)]), Some(3));
}

#[test]
fn a_long_read_reports_rising_progress() {
    let replies = exchange(
        &mut Session::default(),
        &Request::Read(Choices::default()),
        &"1710410400\n".repeat(70_000),
    );
    let progress = replies.iter().filter_map(|reply| match reply {
        Reply::Progress(progress) => Some(progress.percent),
        _ => None,
    });
    let percents: Vec<_> = progress.collect();
    assert!(percents.is_sorted() && percents[0] < 60 && percents.ends_with(&[100]), "{percents:?}");
}

#[test]
fn after_a_failed_read_there_is_no_log_to_ask_about() {
    let (session, read) = (&mut Session::default(), Request::Read(Choices::default()));
    let stacked = policy("1/1s,size=3").and("sliding-log:5/1h".parse().unwrap()).unwrap();
    let csv = Question::Csv { policies: vec![stacked.with_ban("5/1h,within=1m".parse().unwrap())] };
    exchange(session, &read, "1710410400");
    assert!(matches!(ask(session, csv.clone()), Reply::Csv(_)));
    assert_eq!(ask(session, Question::Client(ClientId(1))), Reply::NoAnswer);
    assert!(matches!(exchange(session, &read, "hello").pop(), Some(Reply::Unreadable(_))));
    assert_eq!(ask(session, csv), Reply::NoAnswer);
}
