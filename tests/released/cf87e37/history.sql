SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE public.answers (
    tenant text NOT NULL COLLATE pg_catalog."C",
    watch text NOT NULL COLLATE pg_catalog."C",
    key_digest text NOT NULL COLLATE pg_catalog."C",
    request_digest text NOT NULL,
    answer text NOT NULL,
    created_at bigint NOT NULL
);
CREATE VIEW public.clock AS
 SELECT ((EXTRACT(epoch FROM clock_timestamp()) * (1000)::numeric))::bigint AS now;
CREATE TABLE public.feeds (
    tenant text NOT NULL COLLATE pg_catalog."C",
    head bigint DEFAULT 0 NOT NULL,
    pruned_place bigint DEFAULT 0 NOT NULL,
    prunings bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.revisions (
    id bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    watch text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    hash text NOT NULL,
    previous_hash text,
    state_digest text NOT NULL COLLATE pg_catalog."C",
    changed_fields text NOT NULL,
    labels text NOT NULL,
    actor text,
    created_at bigint NOT NULL,
    place bigint
);
ALTER TABLE public.revisions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.revisions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.settings (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.watches (
    id bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    version bigint DEFAULT 0 NOT NULL,
    present bigint DEFAULT 0 NOT NULL,
    revision bigint DEFAULT 0 NOT NULL,
    acknowledged_revision bigint DEFAULT 0 NOT NULL,
    hash text DEFAULT ''::text NOT NULL,
    state_digest text DEFAULT ''::text NOT NULL,
    definition_digest text DEFAULT ''::text NOT NULL,
    snapshots text DEFAULT '{}'::text NOT NULL,
    seen text DEFAULT ''::text NOT NULL,
    lease text DEFAULT ''::text NOT NULL,
    lease_revision bigint DEFAULT 0 NOT NULL,
    lease_expires_at bigint DEFAULT 0 NOT NULL,
    changed_at bigint DEFAULT 0 NOT NULL,
    evaluated_at bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='80');
ALTER TABLE public.watches ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.watches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public._sqlx_migrations VALUES (1, 'history', '2026-12-25 19:42:02.918742+00', true, '\x7d0647ea7cc5e9251f6d7a5a633064ce3d98eb97098a6fa886ff64c8e9857baf58dc9a11d1180e5887336f828995284e', 23214246);
INSERT INTO public.answers VALUES ('default', 'web', '90ec45eaaf0e1b28149c3c19ef7ba03a02c7eacc5d0e6664d8760d2c76084837', 'ccebc43bf89bd3717327b4e1d566a337a18bc99c09592979bf4ce4398d555d79', '{"algorithm":"sveltos-1","hash":"4e963a7af49c3f5e915b350ad8a363ddbdbcf660612025142d5a90f6d2ae4656","refs":[{"identifier":"Deployment.apps/default/web","resource":{"apiVersion":"apps/v1","kind":"Deployment","namespace":"default","name":"web"},"found":true,"mode":"watchFields","hash":"f5ca79005a58c5044048cf8b9e28058a689ddc434db150d7f72c5c5e2a674676","missingFields":["stringData"]},{"identifier":"Secret/default/db","resource":{"apiVersion":"v1","kind":"Secret","namespace":"default","name":"db"},"found":true,"mode":"watchFields","hash":"b0a0e4febd964150722bbd4c70105bbccf133e90c963f3bfa9ee6714e16e0747","keyed":true,"missingFields":["spec"]}],"warnings":[],"outcome":"changed","reevaluate":true,"revision":2,"previousHash":"83102649222314e7549cc8a6b0e43bdfc78b46e69119307670a53c9a7e9204a5","definitionChanged":false,"changedFields":[{"identifier":"Deployment.apps/default/web","path":"spec.replicas","before":1,"after":2},{"identifier":"Secret/default/db","path":"stringData.password","before":"(redacted)","after":"(redacted)"}]}', 1798227723011);
INSERT INTO public.feeds VALUES ('default', 1, 0, 0);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'web', 1, '83102649222314e7549cc8a6b0e43bdfc78b46e69119307670a53c9a7e9204a5', NULL, '22f7b6fc508ac1d7a2e2ed73567d3ceec7f73ef3d79ba44cc25ebd257d82ca19', '[]', '{"commit":"é\u0000"}', NULL, 1798227722989, 1);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (2, 'default', 'web', 2, '4e963a7af49c3f5e915b350ad8a363ddbdbcf660612025142d5a90f6d2ae4656', '83102649222314e7549cc8a6b0e43bdfc78b46e69119307670a53c9a7e9204a5', '8676048ed3073a6f1d5ad6a53da3468523c0610c9a4140853a57fbdc8e4a473f', '[{"identifier":"Deployment.apps/default/web","path":"spec.replicas","before":1,"after":2},{"identifier":"Secret/default/db","path":"stringData.password","before":"(redacted)","after":"(redacted)"}]', '{}', NULL, 1798227723011, NULL);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (4, 'default', 'leased', 1, '83102649222314e7549cc8a6b0e43bdfc78b46e69119307670a53c9a7e9204a5', NULL, '22f7b6fc508ac1d7a2e2ed73567d3ceec7f73ef3d79ba44cc25ebd257d82ca19', '[]', '{}', NULL, 1798227723033, NULL);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (5, 'default', 'labels', 1, '6e5f96da12aede4ca4d781f7d4b7d04245104505fba6a55d0cde5a3398ab95a4', NULL, '5ef28b99c3a944412131df0cf79454643e40eeae4e01cb1d39ab9e047a8b63bf', '[]', '{}', NULL, 1798227723039, NULL);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (6, 'default', 'whole', 1, '410a42df828d90c5b5ee1d7c94309ae64d3fe1f7940ee1d000dec7f03e44fffb', NULL, '734a6e2ed10ed0c6194fad88e55ceaf714f771ec46b6192f7a4ed31adbef2ecd', '[]', '{}', NULL, 1798227723045, NULL);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (7, 'default', 'nested', 1, 'fba17c5468cd10f333f6b46c5eb0300d94e34db2a66443855b4ca2bd80764c28', NULL, '7b7bc595a98d11210c443109dc89599dcca6edb49d51f14125cbc621243e10f1', '[]', '{}', NULL, 1798227723051, NULL);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (8, 'default', 'misspelt', 1, 'df18758aab5cccd6796d422a45b6dbe0e37f171fc820a7c046d54dc4e66f0832', NULL, 'fe1aa516be9461bd52a3a6cee74b023eaf2255097921ec926a161617d9019add', '[]', '{}', NULL, 1798227723057, NULL);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (9, 'default', 'beside', 1, 'fd84ee84116ff2dd36b57c25c95a12edde4e8bb495df869e67570c5fafb6886e', NULL, '46dfef7878a782d7c001d124faab8a79ebf7f06db2fe2ceadd8b2e972b3560f4', '[]', '{}', NULL, 1798227723062, NULL);
INSERT INTO public.settings VALUES ('hash_key', 'dfcc1fb84affd8120dfa0a1eae1093565e4ac94329f99664a41993470935171f');
INSERT INTO public.settings VALUES ('hash_key_check', '9353e9813c54b73dcb6a55fa4ecc5b993b27e5e5ca6536d6bd8b26f1c294cea1');
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (9, 'default', 'beside', 1, 1, 1, 1, 'fd84ee84116ff2dd36b57c25c95a12edde4e8bb495df869e67570c5fafb6886e', '46dfef7878a782d7c001d124faab8a79ebf7f06db2fe2ceadd8b2e972b3560f4', '666e0f589e5fa550cce84acffddef38605d7797dff229841cea6afcf6eecda4a', '{"Pod/default/a":{"apiVersion":"v1","kind":"Pod","value":{"spec":{"containers":[{"args":["--token"],"name":"app","workingDir":"one"}]}}}}', '{"observedAt":null,"resourceVersions":{}}', '', 0, 0, 1798227723062, 1798227723062);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'web', 2, 1, 2, 2, '4e963a7af49c3f5e915b350ad8a363ddbdbcf660612025142d5a90f6d2ae4656', '8676048ed3073a6f1d5ad6a53da3468523c0610c9a4140853a57fbdc8e4a473f', 'cd4168e9e80f8ea36bfac0e3f4e5e4db7983d8e439e02ed73bb6cda9f31d053a', '{"Deployment.apps/default/web":{"apiVersion":"apps/v1","kind":"Deployment","value":{"spec":{"replicas":2}}},"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"stringData":{"password":"driftgate:sealed:f89dd5b7a714a1e6946c7e86f84c27073c45cc1d8f75df01f3cb3a617557a31d"}}}}', '{"observedAt":"2026-01-01T00:00:00Z","resourceVersions":{"u-1":2}}', '', 0, 0, 1798227723011, 1798227723011);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (3, 'default', 'gone', 2, 0, 1, 0, '', '', '', '{}', '', '', 0, 0, 1798227723021, 1798227723021);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (4, 'default', 'leased', 1, 1, 1, 0, '83102649222314e7549cc8a6b0e43bdfc78b46e69119307670a53c9a7e9204a5', '22f7b6fc508ac1d7a2e2ed73567d3ceec7f73ef3d79ba44cc25ebd257d82ca19', 'cd4168e9e80f8ea36bfac0e3f4e5e4db7983d8e439e02ed73bb6cda9f31d053a', '{"Deployment.apps/default/web":{"apiVersion":"apps/v1","kind":"Deployment","value":{"spec":{"replicas":1}}},"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"stringData":{"password":"driftgate:sealed:d8ae7d1872ba6a428c85997766b8097e6adaa695f7e080ec91af2c9ad0bc736b"}}}}', '{"observedAt":null,"resourceVersions":{"u-1":1}}', 'd2276ff52050c71a3b36d28c762b5d7a', 1, 1798227783033, 1798227723033, 1798227723033);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (5, 'default', 'labels', 1, 1, 1, 1, '6e5f96da12aede4ca4d781f7d4b7d04245104505fba6a55d0cde5a3398ab95a4', '5ef28b99c3a944412131df0cf79454643e40eeae4e01cb1d39ab9e047a8b63bf', '1bacd4b05a257dc276f1f18a34281d414fb982735c884883b7d9b65c73a20255', '{"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"metadata":{"labels":{"tier":"gold"}}}}}', '{"observedAt":null,"resourceVersions":{}}', '', 0, 0, 1798227723039, 1798227723039);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (6, 'default', 'whole', 1, 1, 1, 1, '410a42df828d90c5b5ee1d7c94309ae64d3fe1f7940ee1d000dec7f03e44fffb', '734a6e2ed10ed0c6194fad88e55ceaf714f771ec46b6192f7a4ed31adbef2ecd', '684ec19eadcde5551ccdabe76feaccdcdb5aca9e6bddbac6ecb99614ecd9a4e7', '{"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"apiVersion":"v1","data":{"a":"driftgate:sealed:e439055f161490984af9fae8cf29eb03ee151f7196b7f1260d56c22a87c03344"},"kind":"Secret","metadata":{"labels":{"tier":"gold"},"name":"db"}}},"Template.a.example/default/a":{"apiVersion":"a.example/v1","kind":"Template","value":{"apiVersion":"a.example/v1","kind":"Template","metadata":{"name":"a"},"objects":[{"apiVersion":"v1","data":{"a":"Yg=="},"kind":"Secret","metadata":{"labels":{"tier":"gold"},"name":"db"}}]}}}', '{"observedAt":null,"resourceVersions":{}}', '', 0, 0, 1798227723045, 1798227723045);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (7, 'default', 'nested', 1, 1, 1, 1, 'fba17c5468cd10f333f6b46c5eb0300d94e34db2a66443855b4ca2bd80764c28', '7b7bc595a98d11210c443109dc89599dcca6edb49d51f14125cbc621243e10f1', '54db125fa7d585625a9cc04f3130a2763d59a95344d87b803566255b362303c5', '{"Template.a.example/default/a":{"apiVersion":"a.example/v1","kind":"Template","value":{"objects":[{"data":{"a":"Yg=="}}]}}}', '{"observedAt":null,"resourceVersions":{}}', '', 0, 0, 1798227723051, 1798227723051);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (8, 'default', 'misspelt', 1, 1, 1, 1, 'df18758aab5cccd6796d422a45b6dbe0e37f171fc820a7c046d54dc4e66f0832', 'fe1aa516be9461bd52a3a6cee74b023eaf2255097921ec926a161617d9019add', '684ec19eadcde5551ccdabe76feaccdcdb5aca9e6bddbac6ecb99614ecd9a4e7', '{"secret/default/db":{"apiVersion":"v1","kind":"secret","value":{"apiVersion":"v1","data":{"a":"Yg=="},"kind":"secret","metadata":{"labels":{"tier":"gold"},"name":"db"}}}}', '{"observedAt":null,"resourceVersions":{}}', '', 0, 0, 1798227723057, 1798227723057);
SELECT pg_catalog.setval('public.revisions_id_seq', 9, true);
SELECT pg_catalog.setval('public.watches_id_seq', 9, true);
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT answers_pkey PRIMARY KEY (tenant, watch, key_digest);
ALTER TABLE ONLY public.feeds
    ADD CONSTRAINT feeds_pkey PRIMARY KEY (tenant);
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_tenant_watch_revision_key UNIQUE (tenant, watch, revision);
ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_tenant_name_key UNIQUE (tenant, name);
CREATE INDEX answers_by_age ON public.answers USING btree (created_at);
CREATE UNIQUE INDEX revisions_by_place ON public.revisions USING btree (tenant, place) WHERE (place IS NOT NULL);
CREATE INDEX revisions_by_state ON public.revisions USING btree (state_digest, watch, tenant, revision);
CREATE INDEX revisions_unplaced ON public.revisions USING btree (tenant, id) WHERE (place IS NULL);
