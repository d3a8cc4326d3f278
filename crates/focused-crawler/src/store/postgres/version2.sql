-- Pages as they were before a refresh changed or removed them.
CREATE TABLE previous (
    key bytea PRIMARY KEY,
    record text NOT NULL,
    links bytea NOT NULL,
    body bytea
);
ALTER TABLE previous ALTER links SET STORAGE EXTERNAL, ALTER body SET STORAGE EXTERNAL;

UPDATE crawl SET evoforage_version = 2;
