//! Trades hosts, news and pages with the other workers, in one transaction.

use tokio_postgres::Transaction;
use tokio_postgres::types::Type;

use super::{IS_DEAD, PostgresStore, Seat, key, read_discovery, read_record};
use crate::store::packed::{Fallible, columns};
use crate::store::{Detail, Handover, Report};

const WAKE_ALL: &str = "
    UPDATE hosts SET is_resting = false
    WHERE key IN (SELECT key FROM hosts WHERE holder IS NULL AND is_resting FOR UPDATE SKIP LOCKED)";

/// Of a row of `hosts`.
const IS_FREE: &str = "holder IS NULL
    AND (NOT is_resting OR EXISTS (SELECT FROM urls WHERE host = hosts.key AND is_news AND is_queued))";

/// A URL that a commit has locked is left for the next report.
const TAKE_NEWS: &str = "
    WITH told AS (
        UPDATE urls SET is_news = false
        WHERE key = ANY (ARRAY(
            SELECT urls.key FROM hosts JOIN urls ON host = hosts.key WHERE holder = $1 AND is_news
            FOR UPDATE OF urls SKIP LOCKED))
        RETURNING discovery, host, place)
    SELECT discovery FROM told WHERE host <> ALL ($2) ORDER BY place";

pub(super) async fn trade(store: &mut PostgresStore, report: &Report) -> Fallible<Handover> {
    let (seat, mut handover) = (&mut store.seat, Handover::default());
    let transaction = store.client.transaction().await?;
    let is_new = seat.id.is_none();
    let id = renew(&transaction, seat, &mut handover.lost).await?;
    if report.is_leaving {
        leave(&transaction, id, report.is_idle).await?;
        (seat.id, seat.hosts) = Default::default();
    } else {
        release(&transaction, seat, &report.released).await?;
        // Their hosts lose their holder by the foreign key.
        let expire = format!(
            "DELETE FROM workers WHERE id IN (
                SELECT id FROM workers WHERE id <> $1 AND {IS_DEAD} FOR UPDATE SKIP LOCKED)"
        );
        transaction
            .execute_typed(&expire, &[(&id, Type::INT8)])
            .await?;
        if is_new {
            transaction.batch_execute(WAKE_ALL).await?;
        }
        handover.gained = lease_hosts(&transaction, id, report.hosts_wanted).await?;
        seat.hosts.extend(handover.gained.iter().cloned());
        hand_over_rows(&transaction, id, &mut handover).await?;
    }
    settle(&transaction, id, report, &mut handover).await?;
    transaction.commit().await?;
    Ok(handover)
}

/// Locks this worker's row, so that nobody takes it for dead meanwhile. Makes one if there is none.
async fn renew(
    transaction: &Transaction<'_>,
    seat: &mut Seat,
    lost: &mut Vec<String>,
) -> Fallible<i64> {
    let lock = "SELECT id FROM workers WHERE id = $1 FOR UPDATE";
    let row = match transaction
        .query_typed_opt(lock, &[(&seat.id, Type::INT8)])
        .await?
    {
        Some(row) => row,
        None => {
            lost.extend(seat.hosts.drain());
            // A worker that freezes within a transaction must not keep its locks.
            let millis = seat.lease.as_millis();
            let timeout = format!("SET idle_in_transaction_session_timeout = {millis}");
            transaction.batch_execute(&timeout).await?;
            let join = format!("INSERT INTO workers (lease) VALUES ('{millis} ms') RETURNING id");
            transaction.query_typed_one(&join, &[]).await?
        }
    };
    Ok(*seat.id.insert(row.try_get(0)?))
}

async fn leave(transaction: &Transaction<'_>, id: i64, is_idle: bool) -> Fallible<()> {
    let leave = format!(
        "UPDATE hosts SET holder = NULL, is_resting = {is_idle} WHERE holder = {id};
         DELETE FROM workers WHERE id = {id}"
    );
    Ok(transaction.batch_execute(&leave).await?)
}

async fn release(transaction: &Transaction<'_>, seat: &mut Seat, hosts: &[String]) -> Fallible<()> {
    let held = hosts.iter().filter(|&host| seat.hosts.remove(host));
    let keys = Vec::from_iter(held.map(|host| key(host)));
    if !keys.is_empty() {
        let release = "UPDATE hosts SET holder = NULL WHERE key = ANY ($1)";
        transaction
            .execute_typed(release, &[(&keys, Type::BYTEA_ARRAY)])
            .await?;
    }
    Ok(())
}

/// Workers that ask at the same moment skip each other's rows, and so get different hosts.
async fn lease_hosts(
    transaction: &Transaction<'_>,
    id: i64,
    wanted: usize,
) -> Fallible<Vec<String>> {
    if wanted == 0 {
        return Ok(Vec::new());
    }
    let lease = format!(
        "UPDATE hosts SET holder = $1, is_resting = false
         WHERE key = ANY (ARRAY(
            SELECT key FROM hosts WHERE {IS_FREE}
            ORDER BY holder, is_resting, place LIMIT $2 FOR UPDATE SKIP LOCKED))
         RETURNING name"
    );
    let wanted = i64::try_from(wanted).unwrap_or(i64::MAX);
    let rows = transaction
        .query_typed(&lease, &[(&id, Type::INT8), (&wanted, Type::INT8)])
        .await?;
    rows.iter().map(|row| Ok(row.try_get(0)?)).collect()
}

async fn hand_over_rows(
    transaction: &Transaction<'_>,
    id: i64,
    handover: &mut Handover,
) -> Fallible<()> {
    let gained = Vec::from_iter(handover.gained.iter().map(|host| key(host)));
    let values = [(&id as _, Type::INT8), (&gained as _, Type::BYTEA_ARRAY)];
    let mut found = transaction.query_typed(TAKE_NEWS, &values).await?;
    if !gained.is_empty() {
        let urls = "SELECT discovery FROM urls WHERE host = ANY ($1) ORDER BY place";
        found.extend(transaction.query_typed(urls, &values[1..]).await?);
        let records = format!(
            "SELECT {} FROM records WHERE host = ANY ($1) ORDER BY place",
            columns(Detail::Links)
        );
        let records = transaction.query_typed(&records, &values[1..]).await?;
        handover.records = records.iter().map(read_record).collect::<Fallible<_>>()?;
    }
    handover.discoveries = found.iter().map(read_discovery).collect::<Fallible<_>>()?;
    Ok(())
}

/// Deals out pages, records how this worker stands, and sees how the others do.
async fn settle(
    transaction: &Transaction<'_>,
    id: i64,
    report: &Report,
    handover: &mut Handover,
) -> Fallible<()> {
    if report.max_pages.is_some() {
        // No page may be dealt twice.
        transaction
            .batch_execute("SELECT FROM crawl FOR UPDATE")
            .await?;
    }
    // One statement sees one moment, so no work can slip between its tests.
    let survey = format!(
        "SELECT pages, relevant,
            (SELECT coalesce(sum(pages_allowed), 0)::bigint FROM workers WHERE id <> $1),
            EXISTS (SELECT FROM workers WHERE id <> $1 AND wants_hosts),
            $2 AND NOT EXISTS (SELECT FROM workers WHERE id <> $1 AND NOT is_idle)
                AND NOT EXISTS (SELECT FROM hosts WHERE {IS_FREE})
                AND NOT EXISTS (SELECT FROM hosts JOIN urls ON host = hosts.key WHERE is_news AND holder IS NOT NULL)
         FROM crawl"
    );
    let is_idle = report.is_idle && handover.gained.is_empty() && handover.discoveries.is_empty();
    let row = transaction
        .query_typed_one(&survey, &[(&id, Type::INT8), (&is_idle, Type::BOOL)])
        .await?;
    let count = |column: usize| Fallible::<u64>::Ok(row.try_get::<_, i64>(column)?.try_into()?);
    (handover.pages, handover.relevant) = (count(0)?, count(1)?);
    let left = report
        .max_pages
        .unwrap_or(0)
        .saturating_sub(handover.pages + count(2)?);
    handover.pages_allowed = left.min(report.pages_wanted).min(u32::MAX.into());
    handover.others_want_hosts = row.try_get(3)?;
    let is_idle = is_idle && handover.pages_allowed == 0;
    handover.is_over = is_idle && row.try_get(4)?;

    let stand = "
        UPDATE workers SET seen = clock_timestamp(), is_idle = $2, wants_hosts = $3, pages_allowed = $4
        WHERE id = $1";
    let values = [
        (&id as _, Type::INT8),
        (&is_idle as _, Type::BOOL),
        (
            &(report.hosts_wanted > handover.gained.len()) as _,
            Type::BOOL,
        ),
        (&handover.pages_allowed.cast_signed() as _, Type::INT8),
    ];
    transaction.execute_typed(stand, &values).await?;
    Ok(())
}
