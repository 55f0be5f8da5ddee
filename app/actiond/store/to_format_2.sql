-- Takes a store of format 1 to format 2. `schema.sql` describes the result.

ALTER TABLE counters RENAME TO old_counters;
CREATE TABLE counters (
    last_seq INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    last_token INTEGER NOT NULL,
    forgotten_event INTEGER NOT NULL,
    id INTEGER PRIMARY KEY CHECK (id = 1)
);
INSERT INTO counters SELECT *, 1 FROM old_counters;
DROP TABLE old_counters;

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
INSERT INTO settings SELECT 'token_secret', secret FROM token_secret;
DROP TABLE token_secret;

ALTER TABLE documents ADD COLUMN secrets TEXT;
-- SQL cannot find them, so this asks `migrations.mask_stored_secrets` to.
INSERT INTO settings VALUES ('secrets', 'unmasked');
