//! Writes a batch, with one statement for many rows.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use tokio_postgres::Transaction;
use tokio_postgres::types::Type;

use super::{PostgresStore, key};
use crate::store::packed::{Fallible, Packer};
use crate::store::{Batch, Discovery, Record};

/// These keep a statement far below the server's limit of 1 GB.
const URLS_PER_STATEMENT: usize = 10_000;
const RECORDS_PER_STATEMENT: usize = 16;

const ADD_HOSTS: &str = "
    INSERT INTO hosts (key, name, place) SELECT * FROM unnest($1, $2, $3) ON CONFLICT DO NOTHING";

/// The condition is `Discovery::improves_on`, for a row that its host's holder did not write.
const ADD_URLS: &str = "
    INSERT INTO urls (key, host, place, is_queued, depth_to_beat, is_news, discovery)
    SELECT * FROM unnest($1, $2, $3, $4, $5, $6, $7)
    ON CONFLICT (key) DO UPDATE
    SET is_queued = excluded.is_queued, depth_to_beat = excluded.depth_to_beat,
        is_news = excluded.is_news, discovery = excluded.discovery
    WHERE NOT excluded.is_news OR (excluded.is_queued AND excluded.depth_to_beat < urls.depth_to_beat)";

const ADD_RECORDS: &str = "
    WITH written AS (
        INSERT INTO records (key, host, place, is_page, is_relevant, record, links, body)
        SELECT * FROM unnest($1, $2, $3, $4, $5, $6, $7, $8)
        ON CONFLICT (key) DO UPDATE
        SET was_page = records.is_page, was_relevant = records.is_relevant,
            is_page = excluded.is_page, is_relevant = excluded.is_relevant,
            record = excluded.record, links = excluded.links, body = excluded.body
        RETURNING is_page::int - was_page::int AS pages, is_relevant::int - was_relevant::int AS relevant)
    SELECT sum(pages), sum(relevant) FROM written";

const ADD_PREVIOUS: &str = "
    INSERT INTO previous VALUES ($1, $2, $3, $4)
    ON CONFLICT (key) DO UPDATE SET record = excluded.record, links = excluded.links, body = excluded.body";

const ADD_NOTES: &str = "
    INSERT INTO notes SELECT * FROM unnest($1, $2, $3) ORDER BY 1
    ON CONFLICT (key) DO UPDATE SET value = excluded.value";

/// A row with its key and its place.
type Keyed<T> = (Vec<u8>, (i64, T));

pub(super) async fn write(store: &mut PostgresStore, batch: Batch) -> Fallible<()> {
    let seat = &store.seat;
    let transaction = store.client.transaction().await?;
    let begin = "
        WITH me AS (UPDATE workers SET seen = clock_timestamp() WHERE id = $1 RETURNING id)
        SELECT nextval('places'), EXISTS (SELECT FROM me)";
    let row = transaction
        .query_typed_one(begin, &[(&seat.id, Type::INT8)])
        .await?;
    let (first_place, is_seated): (i64, bool) = (row.try_get(0)?, row.try_get(1)?);
    let is_own = |found: &Discovery| is_seated && seat.hosts.contains(found.host());

    let discoveries = by_key(
        (first_place..).zip(&batch.discoveries),
        |found| key(&found.url),
        |later, earlier| is_own(later) || later.improves_on(earlier),
    );
    let elsewhere = (first_place..)
        .zip(&batch.discoveries)
        .filter(|(_, found)| found.skip.is_none() && !is_own(found))
        .map(|(place, found)| (place, found.host()));
    add_hosts(
        &transaction,
        &by_key(elsewhere, |host| key(host), |_, _| false),
    )
    .await?;
    for chunk in discoveries.chunks(URLS_PER_STATEMENT) {
        add_urls(&transaction, chunk, is_own).await?;
    }

    let records = (first_place..).zip(batch.records);
    let mut records = by_key(records, |record| key(&record.url), |_, _| true);
    let (mut pages, mut relevant) = (0, 0);
    for chunk in records.chunks_mut(RECORDS_PER_STATEMENT) {
        let change = add_records(&transaction, chunk, &mut store.packer).await?;
        (pages, relevant) = (pages + change.0, relevant + change.1);
    }
    let previous = (0..).zip(batch.previous);
    for (key, (_, mut record)) in by_key(previous, |record| key(&record.url), |_, _| true) {
        let row = store.packer.pack(&mut record)?;
        let values = [
            (&key as _, Type::BYTEA),
            (&row.record as _, Type::TEXT),
            (&row.links as _, Type::BYTEA),
            (&row.body as _, Type::BYTEA),
        ];
        transaction.execute_typed(ADD_PREVIOUS, &values).await?;
    }
    add_notes(&transaction, &batch.notes).await?;
    if (pages, relevant) != (0, 0) {
        let count = "UPDATE crawl SET pages = pages + $1, relevant = relevant + $2";
        let changes = [(&pages as _, Type::INT8), (&relevant as _, Type::INT8)];
        transaction.execute_typed(count, &changes).await?;
    }
    Ok(transaction.commit().await?)
}

/// One row for each key, sorted, at the place of the first: a statement may not touch a row twice.
fn by_key<T>(
    rows: impl Iterator<Item = (i64, T)>,
    key_of: impl Fn(&T) -> Vec<u8>,
    replaces: impl Fn(&T, &T) -> bool,
) -> Vec<Keyed<T>> {
    let mut kept = BTreeMap::<_, (i64, T)>::new();
    for (place, row) in rows {
        match kept.entry(key_of(&row)) {
            Entry::Vacant(entry) => drop(entry.insert((place, row))),
            Entry::Occupied(mut entry) if replaces(&row, &entry.get().1) => entry.get_mut().1 = row,
            Entry::Occupied(_) => {}
        }
    }
    kept.into_iter().collect()
}

fn keys<T>(rows: &[Keyed<T>]) -> Vec<&[u8]> {
    rows.iter().map(|(key, _)| key.as_slice()).collect()
}

fn places<T>(rows: &[Keyed<T>]) -> Vec<i64> {
    rows.iter().map(|(_, (place, _))| *place).collect()
}

fn column<T, V>(rows: &[Keyed<T>], value: impl Fn(&T) -> V) -> Vec<V> {
    rows.iter().map(|(_, (_, row))| value(row)).collect()
}

async fn add_hosts(transaction: &Transaction<'_>, hosts: &[Keyed<&str>]) -> Fallible<()> {
    if !hosts.is_empty() {
        let (keys, names, places) = (keys(hosts), column(hosts, |&name| name), places(hosts));
        let columns = [
            (&keys as _, Type::BYTEA_ARRAY),
            (&names as _, Type::TEXT_ARRAY),
            (&places as _, Type::INT8_ARRAY),
        ];
        transaction.execute_typed(ADD_HOSTS, &columns).await?;
    }
    Ok(())
}

async fn add_urls(
    transaction: &Transaction<'_>,
    rows: &[Keyed<&Discovery>],
    is_own: impl Fn(&Discovery) -> bool,
) -> Fallible<()> {
    let json = column(rows, serde_json::to_string);
    let json = json.into_iter().collect::<Result<Vec<_>, _>>()?;
    let columns = [
        (&keys(rows) as _, Type::BYTEA_ARRAY),
        (
            &column(rows, |found| key(found.host())) as _,
            Type::BYTEA_ARRAY,
        ),
        (&places(rows) as _, Type::INT8_ARRAY),
        (
            &column(rows, |found| found.skip.is_none()) as _,
            Type::BOOL_ARRAY,
        ),
        (
            &column(rows, |found| found.depth_to_beat()) as _,
            Type::INT8_ARRAY,
        ),
        (&column(rows, |found| !is_own(found)) as _, Type::BOOL_ARRAY),
        (&json as _, Type::TEXT_ARRAY),
    ];
    transaction.execute_typed(ADD_URLS, &columns).await?;
    Ok(())
}

/// Returns by how much the counts of pages and of relevant pages change.
async fn add_records(
    transaction: &Transaction<'_>,
    rows: &mut [Keyed<Record>],
    packer: &mut Packer,
) -> Fallible<(i64, i64)> {
    let (mut json, mut links, mut bodies) = (Vec::new(), Vec::new(), Vec::new());
    for (_, (_, record)) in &mut *rows {
        let packed = packer.pack(record)?;
        json.push(packed.record);
        links.push(packed.links);
        bodies.push(packed.body);
    }
    let columns = [
        (&keys(rows) as _, Type::BYTEA_ARRAY),
        (
            &column(rows, |record| key(record.host())) as _,
            Type::BYTEA_ARRAY,
        ),
        (&places(rows) as _, Type::INT8_ARRAY),
        (
            &column(rows, |record| record.outcome.counts_as_page()) as _,
            Type::BOOL_ARRAY,
        ),
        (&column(rows, Record::is_relevant) as _, Type::BOOL_ARRAY),
        (&json as _, Type::TEXT_ARRAY),
        (&links as _, Type::BYTEA_ARRAY),
        (&bodies as _, Type::BYTEA_ARRAY),
    ];
    let row = transaction.query_typed_one(ADD_RECORDS, &columns).await?;
    Ok((row.try_get(0)?, row.try_get(1)?))
}

async fn add_notes(
    transaction: &Transaction<'_>,
    notes: &BTreeMap<String, String>,
) -> Fallible<()> {
    if !notes.is_empty() {
        let keys = Vec::from_iter(notes.keys().map(|name| key(name)));
        let names = Vec::from_iter(notes.keys().map(String::as_bytes));
        let values = Vec::from_iter(notes.values().map(String::as_bytes));
        let columns = [&keys as _, &names as _, &values as _].map(|list| (list, Type::BYTEA_ARRAY));
        transaction.execute_typed(ADD_NOTES, &columns).await?;
    }
    Ok(())
}
