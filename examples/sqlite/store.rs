//! A shared store in an SQLite file, which the processes of one machine can all open.

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use ratelab::store::{Snapshot, Store, StoreError, Swap, Swapped};
use rusqlite::{Connection, OptionalExtension, Result, Transaction, TransactionBehavior, params};

#[derive(Clone)]
pub struct SqliteStore(Arc<Mutex<Connection>>);

impl SqliteStore {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL;
             PRAGMA synchronous = NORMAL;
             CREATE TABLE IF NOT EXISTS records
                 (key BLOB PRIMARY KEY, record BLOB NOT NULL, expires_ms INTEGER NOT NULL);
             CREATE INDEX IF NOT EXISTS records_by_expiry ON records (expires_ms);",
        )?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// Runs `work` on a key and its record, off the runtime's threads and with other writers shut out.
    async fn transact<T: Send + 'static>(
        &self,
        key: &str,
        work: impl FnOnce(&Transaction, &[u8], Snapshot) -> Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (connection, key) = (self.0.clone(), key.as_bytes().to_vec());
        let task = tokio::task::spawn_blocking(move || -> Result<T> {
            let mut connection = connection.lock().expect("no transaction panics");
            let sql = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let time = "SELECT CAST(unixepoch('subsec') * 1000 AS INTEGER)";
            let now_ms: i64 = sql.query_one(time, [], |row| row.get(0))?;
            sql.execute("DELETE FROM records WHERE expires_ms < ?", [now_ms])?;
            let select = "SELECT record FROM records WHERE key = ?";
            let record = sql.query_one(select, [&key], |row| row.get(0)).optional()?;
            let now = now_ms.unsigned_abs() * NANOS_PER_MS;
            let result = work(&sql, &key, Snapshot { record, now })?;
            sql.commit()?;
            Ok(result)
        });
        task.await.map_err(StoreError::new)?.map_err(StoreError::new)
    }
}

impl Store for SqliteStore {
    async fn load(&self, key: &str) -> Result<Snapshot, StoreError> {
        self.transact(key, |_, _, stored| Ok(stored)).await
    }

    async fn swap(&self, key: &str, swap: Swap<'_>) -> Result<Swapped, StoreError> {
        let (expected, record) = (swap.expected.map(<[u8]>::to_vec), swap.record.to_vec());
        let (claim, keep_for) = (swap.claim.map(<[u8]>::to_vec), swap.keep_for);
        self.transact(key, move |sql, key, mut stored| {
            if stored.record == expected {
                let expires_ms = (stored.now / NANOS_PER_MS) as i64 + keep_for.as_millis() as i64;
                let replace = "REPLACE INTO records VALUES (?, ?, ?)";
                sql.execute(replace, params![key, record, expires_ms])?;
                return Ok(Swapped::Done { now: stored.now });
            }
            if let (Some(claim), Some(record)) = (claim, &mut stored.record)
                && !record.contains(&b'!')
            {
                record.extend(claim);
                sql.execute("UPDATE records SET record = ? WHERE key = ?", params![*record, key])?;
            }
            Ok(Swapped::Conflict(stored))
        })
        .await
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        let delete = "DELETE FROM records WHERE key = ?";
        self.transact(key, move |sql, key, _| sql.execute(delete, [key]).map(drop)).await
    }
}

const NANOS_PER_MS: u64 = 1_000_000;
