use std::sync::Arc;

use leptos::prelude::*;
use web_sys::File;

use crate::{
    Algorithm, Nanos, Policy,
    replay::{
        Remote,
        protocol::{
            Choices, Client, ClientId, Limits, Outcome, Progress, Question, ReadError, Reply,
            Summary,
        },
    },
    sim::{Request, Setting, Settings},
    ui::{browser, html::live, model::Model},
};

/// The log in the worker, and its latest answers. It is a handle, and free to copy.
#[derive(Clone, Copy)]
pub struct Session {
    pub model: Model,
    pub stage: RwSignal<Stage>,
    pub choices: RwSignal<Choices>,
    pub outcome: RwSignal<Option<Outcome>>,
    pub limits: RwSignal<Option<Limits>>,
    pub left_out: RwSignal<Vec<ClientId>>,
    /// The client whose requests are in the lanes.
    pub opened: RwSignal<Option<(Client, Arc<[Request]>)>>,
    remote: StoredValue<Option<Remote>, LocalStorage>,
}

/// How far the log has come.
#[derive(Clone, PartialEq)]
pub enum Stage {
    Empty,
    Reading(Progress),
    Read(Box<Summary>),
    Failed(ReadError),
}

impl Session {
    /// Starts the worker, and keeps its answers in step with the settings.
    pub fn start(model: Model) -> Self {
        let session = Self {
            model,
            stage: RwSignal::new(Stage::Empty),
            choices: RwSignal::default(),
            outcome: RwSignal::default(),
            limits: RwSignal::default(),
            left_out: RwSignal::default(),
            opened: RwSignal::default(),
            remote: StoredValue::new_local(None),
        };
        let on_error = move |message| {
            session.enter(Stage::Failed(ReadError { message, ..ReadError::default() }))
        };
        let remote = Remote::spawn(WORKER, move |reply| session.receive(reply), on_error);
        session.remote.set_value(Some(remote));

        let is_read = Memo::new(move |_| matches!(*session.stage.read(), Stage::Read(_)));
        let policies = Memo::new(move |_| policies(&model.settings.get()));
        Effect::new(move || {
            if is_read.get() {
                session.ask(Question::Replay { policies: policies.get() });
            }
        });

        // The search varies the count itself, so moving that slider must not repeat it.
        let searched = [Setting::Window, Setting::Size, Setting::Second, Setting::Ban];
        let search = Memo::new(move |_| searched.map(|setting| model.settings.get().text(setting)));
        let has_verdict = Memo::new(move |_| session.outcome.read().is_some());
        Effect::new(move || {
            let ([_, size, ..], left_out) = (search.get(), session.left_out.get());
            if has_verdict.get() {
                let policies = policies.get_untracked();
                session.ask(Question::FindLimit {
                    policies,
                    keep_size: !size.is_empty(),
                    left_out,
                });
            }
        });

        Effect::new(move || {
            drop(policies.read());
            if let Some((client, requests)) = session.opened.get() {
                model.act(|player| player.open(requests, session.first_refusal_of(client.id)));
            }
        });
        session
    }

    pub fn open_files(self, files: Vec<File>) {
        if !files.is_empty() {
            self.read(Choices::default(), |remote, choices| remote.open(files, choices));
        }
    }

    pub fn open_text(self, text: &str) {
        self.read(Choices::default(), |remote, choices| remote.open_text(text, choices));
    }

    pub fn open_sample(self) {
        self.read(Choices::default(), Remote::open_sample);
    }

    /// Reads the same log again, with one choice changed.
    pub fn choose(self, change: impl FnOnce(&mut Choices)) {
        let mut choices = self.choices.get_untracked();
        change(&mut choices);
        self.read(choices, Remote::choose);
    }

    pub fn cancel(self) {
        self.with_remote(Remote::cancel);
        self.enter(Stage::Empty);
    }

    pub fn open_client(self, id: ClientId) {
        self.ask(Question::Client(id));
    }

    pub fn save_csv(self) {
        self.ask(Question::Csv { policies: policies(&self.model.settings.get_untracked()) });
    }

    /// Text that follows the latest outcome.
    pub fn text(self, read: impl Fn(&Outcome) -> String + Send + Sync + 'static) -> Memo<String> {
        live(move || self.outcome.read().as_ref().map(&read).unwrap_or_default())
    }

    /// Whether the answers on show are still those for an earlier setting.
    pub fn is_stale(self) -> bool {
        let current = policies(&self.model.settings.get());
        self.outcome.read().as_ref().is_some_and(|outcome| outcome.policies != current)
    }

    fn read(self, choices: Choices, start: impl FnOnce(&Remote, Choices)) {
        self.choices.set(choices.clone());
        self.enter(Stage::Reading(Progress::default()));
        self.with_remote(|remote| start(remote, choices));
    }

    fn receive(self, reply: Reply) {
        match reply {
            Reply::Progress(progress) => self.stage.set(Stage::Reading(progress)),
            Reply::Read(summary) => self.enter(Stage::Read(summary)),
            Reply::Unreadable(error) => self.enter(Stage::Failed(error)),
            Reply::Replayed(outcome) => self.outcome.set(Some(outcome)),
            Reply::Limits(limits) => self.limits.set(Some(limits)),
            Reply::Client(sent) => {
                let requests = sent.iter().map(|(at, cost)| Request { at, cost }).collect();
                self.opened.set(Some((sent.client, requests)));
            }
            Reply::Csv(csv) => browser::download_text("affected-clients.csv", &csv),
            Reply::NoAnswer => {}
        }
    }

    /// Answers and client ids belong to one reading of a log, and go with it.
    fn enter(self, stage: Stage) {
        self.outcome.set(None);
        self.limits.set(None);
        self.opened.set(None);
        self.left_out.set(Vec::new());
        self.stage.set(stage);
    }

    fn first_refusal_of(self, id: ClientId) -> Nanos {
        let outcome = self.outcome.read_untracked();
        let mut affected = outcome.iter().flat_map(|outcome| &outcome.most_affected);
        affected.find(|it| it.client.id == id).map_or(0, |it| it.first_rejected_at)
    }

    fn ask(self, question: Question) {
        self.with_remote(|remote| remote.ask(question));
    }

    fn with_remote(self, action: impl FnOnce(&Remote)) {
        if let Some(remote) = self.remote.get_value() {
            action(&remote);
        }
    }
}

fn policies(settings: &Settings) -> Vec<Policy> {
    Algorithm::ALL.map(|algorithm| settings.policy(algorithm)).into()
}

const WORKER: &str = "./replay_worker_loader.js";
