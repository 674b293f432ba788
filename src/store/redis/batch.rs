//! Calls on different keys that are made at the same moment share one run of the script.

use std::{
    sync::{
        Arc, LazyLock, Weak,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use redis::{Cmd, RedisResult, Script, Value};
use tokio::{
    sync::{Notify, oneshot},
    time::timeout,
};

use super::link::{GIVE_UP_AFTER, Link};
use crate::{
    clock::nanos,
    store::{Snapshot, StoreError, Swap, Swapped},
};

pub(super) struct Batcher {
    link: Box<dyn Link>,
    /// Off where keys live on different nodes.
    pub(super) batches: AtomicBool,
    /// The batch that has yet to leave. Its task owns it, so it cannot outlive that task.
    open: Mutex<Weak<Batch>>,
}

struct Batch {
    /// `None` once it has left.
    calls: Mutex<Option<Vec<Call>>>,
    answered: Notify,
}

struct Call {
    /// The key, the expected record, the new one and the claim, end to end.
    bytes: Vec<u8>,
    lengths: [usize; 4],
    keep_for: Duration,
    reply: oneshot::Sender<Result<Swapped, StoreError>>,
}

impl Batcher {
    pub(super) fn new(link: impl Link + 'static, batches: bool) -> Arc<Self> {
        Arc::new(Self { link: Box::new(link), batches: batches.into(), open: Mutex::default() })
    }

    /// With an empty record it only reads, and reports what it read as a conflict.
    pub(super) async fn swap(
        self: &Arc<Self>,
        prefix: &str,
        key: &str,
        swap: Swap<'_>,
    ) -> Result<Swapped, StoreError> {
        let (expected, claim) = (swap.expected.unwrap_or_default(), swap.claim.unwrap_or_default());
        let (reply, answer) = oneshot::channel();
        self.join(Call {
            bytes: [prefix.as_bytes(), key.as_bytes(), expected, swap.record, claim].concat(),
            lengths: [prefix.len() + key.len(), expected.len(), swap.record.len(), claim.len()],
            keep_for: swap.keep_for,
            reply,
        });
        answer.await.map_err(StoreError::new)?
    }

    /// Sends a command, and once more if the connection turns out to have been closed.
    ///
    /// A swap that had got through then loses to itself. That may charge a client twice, but never
    /// lets more through.
    pub(super) async fn send(&self, command: &Cmd) -> RedisResult<Value> {
        match self.link.send(command).await {
            Err(error) if error.is_connection_dropped() => self.link.send(command).await,
            answer => answer,
        }
    }

    fn join(self: &Arc<Self>, call: Call) {
        if !self.batches.load(Relaxed) {
            tokio::spawn(self.clone().run(vec![call], None));
            return;
        }
        let mut open = self.open.lock();
        let mut full = None;
        if let Some(batch) = open.upgrade()
            && let Some(calls) = batch.calls.lock().as_mut()
        {
            if calls.len() < MAX_BATCH {
                return calls.push(call);
            }
            full = Some(batch.clone());
        }
        let batch =
            Arc::new(Batch { calls: Mutex::new(Some(vec![call])), answered: Notify::new() });
        *open = Arc::downgrade(&batch);
        drop(open);
        tokio::spawn(self.clone().send_off(batch, full));
    }

    async fn send_off(self: Arc<Self>, batch: Arc<Batch>, full_before_it: Option<Arc<Batch>>) {
        match full_before_it {
            // Waits for the tasks that are ready to run, and never for a timer.
            None => tokio::task::yield_now().await,
            // Batches that leave together come back together, and then we and Redis take turns
            // to idle. Once out of step, each works on one batch while the other has the next.
            Some(full) => _ = timeout(MAX_STAGGER, full.answered.notified()).await,
        }
        let calls = batch.calls.lock().take().unwrap_or_default();
        self.run(calls, Some(batch)).await;
    }

    async fn run(self: Arc<Self>, calls: Vec<Call>, batch: Option<Arc<Batch>>) {
        // The link's own timeout should come first, since that is what replaces a dead connection.
        let patience = 2 * GIVE_UP_AFTER;
        let answers = match timeout(patience, self.evaluate(&calls)).await {
            // A cluster behind one address, as some hosted services are.
            Ok(Err(error)) if error.code() == Some("CROSSSLOT") && calls.len() > 1 => {
                self.batches.store(false, Relaxed);
                return calls.into_iter().for_each(|call| self.join(call));
            }
            Ok(answer) => answer.map_err(StoreError::new).and_then(parse),
            Err(_) => Err(StoreError::TimedOut(patience)),
        };
        batch.inspect(|batch| batch.answered.notify_one());
        // A caller may have given up.
        match answers {
            Ok(answers) => {
                calls.into_iter().zip(answers).for_each(|(call, it)| _ = call.reply.send(Ok(it)));
            }
            Err(error) => {
                calls.into_iter().for_each(|call| _ = call.reply.send(Err(error.clone())))
            }
        }
    }

    /// `Script::invoke_async` would load the script on every node, and fail if any is down.
    async fn evaluate(&self, calls: &[Call]) -> RedisResult<Value> {
        static HASHED: LazyLock<Script> = LazyLock::new(|| Script::new(SCRIPT));
        match self.send(&command("EVALSHA", HASHED.get_hash(), calls)).await {
            Err(error) if error.code() == Some("NOSCRIPT") => {
                self.send(&command("EVAL", SCRIPT, calls)).await
            }
            answer => answer,
        }
    }
}

impl Call {
    fn parts(&self) -> [&[u8]; 4] {
        let mut rest = self.bytes.as_slice();
        self.lengths.map(|length| rest.split_off(..length).unwrap_or_default())
    }
}

fn command(name: &str, script: &str, calls: &[Call]) -> Cmd {
    let bytes = calls.iter().map(|call| call.bytes.len() + 16).sum::<usize>() + 64;
    let mut command = Cmd::with_capacity(3 + 5 * calls.len(), bytes);
    command.arg(name).arg(script).arg(calls.len());
    for call in calls {
        command.arg(call.parts()[0]);
    }
    for call in calls {
        let [_, expected, record, claim] = call.parts();
        // Redis refuses an expiry of 0.
        let keep_for = nanos(call.keep_for).div_ceil(1_000_000).max(1);
        command.arg(expected).arg(record).arg(keep_for).arg(claim);
    }
    command
}

fn parse(answer: Value) -> Result<impl Iterator<Item = Swapped>, StoreError> {
    let mut values = answer.into_sequence().unwrap_or_default().into_iter();
    let mut number = || redis::from_redis_value::<u64>(values.next().unwrap_or(Value::Nil));
    let seconds = Duration::from_secs(number().map_err(StoreError::new)?);
    let now =
        nanos(seconds.saturating_add(Duration::from_micros(number().map_err(StoreError::new)?)));
    Ok(values.map_while(move |value| match value {
        Value::Int(1) => Some(Swapped::Done { now }),
        Value::BulkString(stored) => {
            let record = Some(stored).filter(|stored| !stored.is_empty());
            Some(Swapped::Conflict(Snapshot { record, now }))
        }
        _ => None,
    }))
}

const SCRIPT: &str = include_str!("swap.lua");
/// Redis serves nobody else during a script, and smaller batches let it work while we do.
const MAX_BATCH: usize = 32;
const MAX_STAGGER: Duration = Duration::from_millis(1);
