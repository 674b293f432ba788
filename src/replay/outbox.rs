use std::mem::discriminant;

use super::protocol::{Question, Request};

/// Holds requests back while the worker starts or is busy, so that only the newest are computed.
#[derive(Debug, Default)]
pub(super) struct Outbox {
    waiting: Vec<Request>,
    worker: Activity,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Activity {
    #[default]
    Starting,
    Idle,
    Reading,
    Answering,
}

impl Outbox {
    /// Queues a request, in place of those that it makes pointless.
    pub(super) fn push(&mut self, request: Request) {
        self.waiting.retain(|older| match (older, &request) {
            (Request::Ask(older), Request::Ask(newer)) => {
                discriminant(older) != discriminant(newer)
            }
            (_, Request::Ask(_)) => true,
            // A new log: questions about the old one may name clients that it lacks.
            _ => false,
        });
        self.waiting.push(request);
    }

    /// The request to send now, if the worker is free for one.
    pub(super) fn pop(&mut self) -> Option<Request> {
        if self.worker != Activity::Idle {
            return None;
        }
        let next = (0..self.waiting.len()).min_by_key(|&index| turn(&self.waiting[index]))?;
        let request = self.waiting.remove(next);
        self.worker = if is_read(&request) { Activity::Reading } else { Activity::Answering };
        Some(request)
    }

    /// The worker has started, or has finished a request.
    pub(super) fn worker_is_free(&mut self) {
        self.worker = Activity::Idle;
    }

    pub(super) fn worker_is_reading(&self) -> bool {
        self.worker == Activity::Reading
    }

    /// Whether what the worker says now is about a log that has been replaced.
    pub(super) fn replies_are_stale(&self) -> bool {
        self.waiting.iter().any(is_read)
    }
}

fn is_read(request: &Request) -> bool {
    !matches!(request, Request::Ask(_))
}

/// The verdict never waits behind a search.
fn turn(request: &Request) -> u8 {
    match request {
        Request::Read(_) | Request::ReadSample(_) => 0,
        Request::Ask(Question::Replay { .. }) => 1,
        Request::Ask(Question::Client(_) | Question::Csv { .. }) => 2,
        Request::Ask(Question::FindLimit { .. }) => 3,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Policy, replay::protocol::Choices};

    fn replay(count: u64) -> Request {
        let policies = vec![Policy::new(format!("{count}/1s").parse().unwrap())];
        Request::Ask(Question::Replay { policies })
    }

    fn search() -> Request {
        Request::Ask(Question::FindLimit { policies: vec![], keep_size: false, left_out: vec![] })
    }

    fn drain(outbox: &mut Outbox) -> Vec<Request> {
        let next = || {
            outbox.worker_is_free();
            outbox.pop()
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn requests_wait_for_the_worker_to_start_and_the_verdict_goes_before_the_search() {
        let (mut outbox, read) = (Outbox::default(), Request::Read(Choices::default()));
        for request in [read.clone(), search(), replay(1)] {
            outbox.push(request);
            assert_eq!(outbox.pop(), None);
        }
        assert_eq!(drain(&mut outbox), [read, replay(1), search()]);
    }

    #[test]
    fn a_burst_of_changes_computes_only_the_first_and_the_newest() {
        let mut outbox = Outbox::default();
        outbox.worker_is_free();
        let mut send = |count| {
            outbox.push(replay(count));
            outbox.pop()
        };
        assert_eq!((1..=50).filter_map(&mut send).collect::<Vec<_>>(), [replay(1)]);
        assert_eq!(drain(&mut outbox), [replay(50)]);
    }

    #[test]
    fn a_new_log_drops_the_questions_and_replies_about_the_old_one() {
        let (mut outbox, read) = (Outbox::default(), Request::ReadSample(Choices::default()));
        outbox.push(search());
        assert!(!outbox.replies_are_stale());
        outbox.push(read.clone());
        assert!(outbox.replies_are_stale());
        outbox.worker_is_free();
        assert_eq!(outbox.pop(), Some(read));
        assert!(outbox.worker_is_reading() && !outbox.replies_are_stale());
        assert_eq!(drain(&mut outbox), []);
    }
}
