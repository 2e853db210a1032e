//! The embedded stores that games keep chunks in, each set up for durable commits as its docs say.

use std::path::Path;

use anyhow::{Context, Result};
use redb::{ReadableDatabase, ReadableTable};

pub trait Store {
    fn commit(&mut self, chunks: &[(&str, &[u8])]) -> Result<()>;
}

pub struct Sqlite(rusqlite::Connection);

impl Sqlite {
    pub fn create(folder: &Path) -> Result<Self> {
        let connection = rusqlite::Connection::open(folder.join("world.sqlite"))?;
        // Rows of this size are too large for `WITHOUT ROWID`.
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
             CREATE TABLE chunks (key TEXT PRIMARY KEY, data BLOB NOT NULL);",
        )?;
        Ok(Self(connection))
    }

    /// The copy is synced, as a save is.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        self.0.execute("VACUUM INTO ?1", [path.to_str()])?;
        Ok(std::fs::File::options().write(true).open(path)?.sync_all()?)
    }

    pub fn read(&self, key: &str) -> Result<Vec<u8>> {
        let mut select = self.0.prepare_cached("SELECT data FROM chunks WHERE key = ?1")?;
        Ok(select.query_row([key], |row| row.get(0))?)
    }
}

impl Store for Sqlite {
    fn commit(&mut self, chunks: &[(&str, &[u8])]) -> Result<()> {
        let transaction = self.0.transaction()?;
        let upsert = "INSERT INTO chunks VALUES (?1, ?2) ON CONFLICT DO UPDATE SET data = ?2";
        let mut statement = transaction.prepare_cached(upsert)?;
        chunks.iter().try_for_each(|chunk| statement.execute(*chunk).map(drop))?;
        drop(statement);
        Ok(transaction.commit()?)
    }
}

pub struct Redb(redb::Database);

const CHUNKS: redb::TableDefinition<&str, &[u8]> = redb::TableDefinition::new("chunks");

impl Redb {
    pub fn create(folder: &Path) -> Result<Self> {
        Ok(Self(redb::Database::create(folder.join("world.redb"))?))
    }

    pub fn read(&self, key: &str) -> Result<Vec<u8>> {
        let table = self.0.begin_read()?.open_table(CHUNKS)?;
        Ok(table.get(key)?.context("no such chunk")?.value().to_vec())
    }
}

impl Store for Redb {
    fn commit(&mut self, chunks: &[(&str, &[u8])]) -> Result<()> {
        let transaction = self.0.begin_write()?;
        let mut table = transaction.open_table(CHUNKS)?;
        chunks.iter().try_for_each(|(key, data)| table.insert(key, data).map(drop))?;
        drop(table);
        Ok(transaction.commit()?)
    }
}

pub struct Fjall(fjall::Database, fjall::Keyspace);

impl Fjall {
    pub fn create(folder: &Path) -> Result<Self> {
        let database = fjall::Database::builder(folder.join("fjall")).open()?;
        // Its docs advise key-value separation for values of this size.
        let separated = || {
            let options =
                fjall::KvSeparationOptions::default().compression(fjall::CompressionType::None);
            fjall::KeyspaceCreateOptions::default().with_kv_separation(Some(options))
        };
        let keyspace = database.keyspace("chunks", separated)?;
        Ok(Self(database, keyspace))
    }
}

impl Store for Fjall {
    fn commit(&mut self, chunks: &[(&str, &[u8])]) -> Result<()> {
        let mut batch = self.0.batch().durability(Some(fjall::PersistMode::SyncAll));
        chunks.iter().for_each(|&(key, data)| batch.insert(&self.1, key, data));
        Ok(batch.commit()?)
    }
}
