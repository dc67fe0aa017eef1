-- The latest snapshot of each cluster. A push holds this row's lock until it commits.
CREATE TABLE clusters (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant   text COLLATE "C" NOT NULL,
    name     text COLLATE "C" NOT NULL,
    -- Rises with every push, so that a reader can tell whether two readings are of one snapshot.
    edition  bigint NOT NULL DEFAULT 0,
    taken_at bigint NOT NULL DEFAULT 0,
    objects  bigint NOT NULL DEFAULT 0,
    -- Its Kubernetes version and what it covers, as JSON.
    head     text   NOT NULL DEFAULT '',
    UNIQUE (tenant, name)
);

-- No row is ever updated: an object that changes has another digest.
-- Most objects fit into a page, and compressing those would only slow a push down.
CREATE TABLE cluster_objects (
    cluster bigint NOT NULL,
    digest  text COLLATE "C" NOT NULL,
    bytes   bigint NOT NULL,
    body    text   NOT NULL,
    PRIMARY KEY (digest, cluster)
) WITH (toast_tuple_target = 8160);
CREATE INDEX cluster_objects_by_cluster ON cluster_objects (cluster);

-- The ways in which an object can be asked for, such as by its name or by what it needs.
CREATE TABLE cluster_terms (
    cluster bigint NOT NULL,
    term    bigint NOT NULL,
    digest  text COLLATE "C" NOT NULL,
    PRIMARY KEY (cluster, term, digest)
);
CREATE INDEX cluster_terms_by_object ON cluster_terms (digest, cluster);

-- The cluster whose snapshot a revision's values are from, and for a watch that of its latest revision.
ALTER TABLE watches ADD COLUMN cluster text;
ALTER TABLE revisions ADD COLUMN cluster text;
-- The leases that were given on it, as JSON.
ALTER TABLE revisions ADD COLUMN attempts text NOT NULL DEFAULT '[]';
