//! The embedded stores that games keep chunks in, each set up for durable commits as its docs say.

use std::path::Path;

use anyhow::{Context, Result};
use redb::{ReadableDatabase, ReadableTable};

pub trait Store: Sized {
    const NAME: &str;

    fn create(folder: &Path) -> Result<Self>;

    fn commit(&mut self, chunks: &[(&str, &[u8])]) -> Result<()>;

    /// Lends a chunk's bytes to `with`, so that they need no copy.
    fn read<T>(&self, key: &str, with: impl FnOnce(&[u8]) -> Result<T>) -> Result<T>;
}

pub struct Sqlite(rusqlite::Connection);

impl Sqlite {
    /// The copy is synced, as a save is.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        self.0.execute("VACUUM INTO ?1", [path.to_str()])?;
        Ok(std::fs::File::options().write(true).open(path)?.sync_all()?)
    }
}

impl Store for Sqlite {
    const NAME: &str = "SQLite";

    fn create(folder: &Path) -> Result<Self> {
        let connection = rusqlite::Connection::open(folder.join("world.sqlite"))?;
        // Rows of this size are too large for `WITHOUT ROWID`.
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
             CREATE TABLE chunks (key TEXT PRIMARY KEY, data BLOB NOT NULL);",
        )?;
        Ok(Self(connection))
    }

    fn commit(&mut self, chunks: &[(&str, &[u8])]) -> Result<()> {
        let transaction = self.0.transaction()?;
        let upsert = "INSERT INTO chunks VALUES (?1, ?2) ON CONFLICT DO UPDATE SET data = ?2";
        let mut statement = transaction.prepare_cached(upsert)?;
        chunks.iter().try_for_each(|chunk| statement.execute(*chunk).map(drop))?;
        drop(statement);
        Ok(transaction.commit()?)
    }

    fn read<T>(&self, key: &str, with: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let mut select = self.0.prepare_cached("SELECT data FROM chunks WHERE key = ?1")?;
        let mut rows = select.query([key])?;
        with(rows.next()?.context("no such chunk")?.get_ref(0)?.as_blob()?)
    }
}

pub struct Redb(redb::Database);

const CHUNKS: redb::TableDefinition<&str, &[u8]> = redb::TableDefinition::new("chunks");

impl Store for Redb {
    const NAME: &str = "redb";

    fn create(folder: &Path) -> Result<Self> {
        Ok(Self(redb::Database::create(folder.join("world.redb"))?))
    }

    fn commit(&mut self, chunks: &[(&str, &[u8])]) -> Result<()> {
        let transaction = self.0.begin_write()?;
        let mut table = transaction.open_table(CHUNKS)?;
        chunks.iter().try_for_each(|(key, data)| table.insert(key, data).map(drop))?;
        drop(table);
        Ok(transaction.commit()?)
    }

    fn read<T>(&self, key: &str, with: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let table = self.0.begin_read()?.open_table(CHUNKS)?;
        with(table.get(key)?.context("no such chunk")?.value())
    }
}

pub struct Fjall(fjall::Database, fjall::Keyspace);

impl Store for Fjall {
    const NAME: &str = "fjall";

    fn create(folder: &Path) -> Result<Self> {
        // The chunks are already compressed.
        let builder = fjall::Database::builder(folder.join("fjall"));
        let database = builder.journal_compression(fjall::CompressionType::None).open()?;
        // Its docs advise key-value separation for values of this size.
        let separated = || {
            let options =
                fjall::KvSeparationOptions::default().compression(fjall::CompressionType::None);
            fjall::KeyspaceCreateOptions::default().with_kv_separation(Some(options))
        };
        let keyspace = database.keyspace("chunks", separated)?;
        Ok(Self(database, keyspace))
    }

    fn commit(&mut self, chunks: &[(&str, &[u8])]) -> Result<()> {
        let mut batch = self.0.batch().durability(Some(fjall::PersistMode::SyncAll));
        chunks.iter().for_each(|&(key, data)| batch.insert(&self.1, key, data));
        Ok(batch.commit()?)
    }

    fn read<T>(&self, key: &str, with: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        with(&self.1.get(key)?.context("no such chunk")?)
    }
}
