-- A key is half of a SHA-256, as an index takes no text beyond 2.7 kB.

CREATE TABLE crawl (
    evoforage_version integer NOT NULL,
    pages bigint NOT NULL DEFAULT 0,
    relevant bigint NOT NULL DEFAULT 0
);

CREATE TABLE workers (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    backend integer NOT NULL DEFAULT pg_backend_pid(),
    seen timestamptz NOT NULL DEFAULT clock_timestamp(),
    lease interval NOT NULL,
    is_idle boolean NOT NULL DEFAULT false,
    wants_hosts boolean NOT NULL DEFAULT false,
    pages_allowed bigint NOT NULL DEFAULT 0
);

-- The hosts that have had a queued URL. One rests if its last holder left with nothing to do.
CREATE TABLE hosts (
    key bytea PRIMARY KEY,
    name text NOT NULL,
    place bigint NOT NULL,
    holder bigint REFERENCES workers ON DELETE SET NULL,
    is_resting boolean NOT NULL DEFAULT false
);
CREATE INDEX ON hosts (holder, is_resting, place);

-- A commit takes one number, and counts its rows from there. So rows keep their order of arrival,
-- though they are written in the order of their keys.
CREATE SEQUENCE places INCREMENT 268435456;

-- A URL is news until its host's holder has been told of it.
CREATE TABLE urls (
    key bytea PRIMARY KEY,
    host bytea NOT NULL,
    place bigint NOT NULL UNIQUE,
    is_queued boolean NOT NULL,
    depth_to_beat bigint NOT NULL,
    is_news boolean NOT NULL,
    discovery text NOT NULL
);
CREATE INDEX ON urls (host);
CREATE INDEX ON urls (host) WHERE is_news;

-- The `was_` columns let one statement both replace a row and say how the counts change.
CREATE TABLE records (
    key bytea PRIMARY KEY,
    host bytea NOT NULL,
    place bigint NOT NULL UNIQUE,
    is_page boolean NOT NULL,
    is_relevant boolean NOT NULL,
    was_page boolean NOT NULL DEFAULT false,
    was_relevant boolean NOT NULL DEFAULT false,
    record text NOT NULL,
    links bytea NOT NULL,
    body bytea
);
CREATE INDEX ON records (host);
ALTER TABLE records ALTER links SET STORAGE EXTERNAL, ALTER body SET STORAGE EXTERNAL;

CREATE TABLE notes (
    key bytea PRIMARY KEY,
    name bytea NOT NULL,
    value bytea NOT NULL
);
