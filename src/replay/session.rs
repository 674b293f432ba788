use super::{
    Caps, Log, Source,
    protocol::{Choices, Question, Reply, Request, Summary},
    read,
    search::Needs,
};
use crate::sim::sample_log;

/// All that the worker does, with no browser in it: requests in, replies out.
#[derive(Debug, Default)]
pub struct Session {
    log: Option<Log>,
    needs: Needs,
}

impl Session {
    /// Does what `request` asks, with `files` if it is to read, and sends its replies.
    pub fn handle(&mut self, request: Request, files: &[impl Source], mut send: impl FnMut(Reply)) {
        let reply = match request {
            Request::Read(choices) => self.read(files, &choices, false, &mut send),
            Request::ReadSample(choices) => {
                self.read(&[("synthetic sample", sample_log())], &choices, true, &mut send)
            }
            Request::Ask(question) => self.answer(question).unwrap_or(Reply::NoAnswer),
        };
        send(reply);
    }

    fn read(
        &mut self,
        files: &[impl Source],
        choices: &Choices,
        synthetic: bool,
        send: &mut dyn FnMut(Reply),
    ) -> Reply {
        // The old log's memory is free before the new one needs it.
        *self = Self::default();
        match read(files, choices, Caps::default(), |progress| send(Reply::Progress(progress))) {
            Ok((log, summary)) => {
                self.log = Some(log);
                Reply::Read(Box::new(Summary { synthetic, ..summary }))
            }
            Err(error) => Reply::Unreadable(error),
        }
    }

    fn answer(&mut self, question: Question) -> Option<Reply> {
        let log = self.log.as_ref()?;
        Some(match question {
            Question::Replay { policies } => Reply::Replayed(log.replay(&policies)),
            Question::Client(id) => Reply::Client(log.client_requests(id)?),
            Question::FindLimit { policies, keep_size, left_out } => {
                Reply::Limits(log.find_limit_with(&mut self.needs, &policies, keep_size, &left_out))
            }
            Question::Csv { policies } => Reply::Csv(log.affected_csv(&policies)),
        })
    }
}
