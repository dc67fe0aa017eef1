-- The same tables as in Postgres. Times are milliseconds since 1970.

CREATE VIEW clock AS SELECT CAST(unixepoch('subsec') * 1000 AS integer) AS now;

CREATE TABLE settings (
    name  text PRIMARY KEY,
    value text NOT NULL
);

-- A deleted watch keeps its row, so that its revisions count on if it comes back.
CREATE TABLE watches (
    id                    integer PRIMARY KEY AUTOINCREMENT,
    tenant                text NOT NULL,
    name                  text NOT NULL,
    -- Rises with every write, so that a writer can tell whether another came first.
    version               bigint NOT NULL DEFAULT 0,
    present               bigint NOT NULL DEFAULT 0,
    revision              bigint NOT NULL DEFAULT 0,
    acknowledged_revision bigint NOT NULL DEFAULT 0,
    hash                  text   NOT NULL DEFAULT '',
    state_digest          text   NOT NULL DEFAULT '',
    definition_digest     text   NOT NULL DEFAULT '',
    snapshots             text   NOT NULL DEFAULT '{}',
    seen                  text   NOT NULL DEFAULT '',
    lease                 text   NOT NULL DEFAULT '',
    lease_revision        bigint NOT NULL DEFAULT 0,
    lease_expires_at      bigint NOT NULL DEFAULT 0,
    changed_at            bigint NOT NULL DEFAULT 0,
    evaluated_at          bigint NOT NULL DEFAULT 0,
    UNIQUE (tenant, name)
);

CREATE TABLE revisions (
    id             integer PRIMARY KEY AUTOINCREMENT,
    tenant         text NOT NULL,
    watch          text NOT NULL,
    revision       bigint NOT NULL,
    hash           text   NOT NULL,
    previous_hash  text,
    state_digest   text NOT NULL,
    changed_fields text   NOT NULL,
    labels         text   NOT NULL,
    actor          text,
    created_at     bigint NOT NULL,
    -- Its place in the tenant's feed, given only once it is committed.
    place          bigint,
    UNIQUE (tenant, watch, revision)
);
CREATE INDEX revisions_by_state ON revisions (state_digest, watch, tenant, revision);
CREATE INDEX revisions_unplaced ON revisions (tenant, id) WHERE place IS NULL;
CREATE UNIQUE INDEX revisions_by_place ON revisions (tenant, place) WHERE place IS NOT NULL;

CREATE TABLE feeds (
    tenant       text PRIMARY KEY,
    -- The last place given out, the last one pruned, and how often it has been pruned.
    head         bigint NOT NULL DEFAULT 0,
    pruned_place bigint NOT NULL DEFAULT 0,
    prunings     bigint NOT NULL DEFAULT 0
);

CREATE TABLE answers (
    tenant         text NOT NULL,
    watch          text NOT NULL,
    key_digest     text NOT NULL,
    request_digest text   NOT NULL,
    answer         text   NOT NULL,
    created_at     bigint NOT NULL,
    PRIMARY KEY (tenant, watch, key_digest)
);
CREATE INDEX answers_by_age ON answers (created_at);
