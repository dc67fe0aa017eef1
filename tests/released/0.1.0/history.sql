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
INSERT INTO public._sqlx_migrations VALUES (1, 'history', '2026-12-25 13:03:14.201857+00', true, '\x7d0647ea7cc5e9251f6d7a5a633064ce3d98eb97098a6fa886ff64c8e9857baf58dc9a11d1180e5887336f828995284e', 19761991);
INSERT INTO public.answers VALUES ('default', 'web', 'acad677d047bb816ac7785cac58a036ad5b810666a0c4816bd6d4c89c48d855e', '152d2a7f6f8ad71865a6ed4b22634a6e7087ffc13220cc890cd540cbb77abc22', '{"algorithm":"sveltos-1","hash":"57129247e2a5371e8845005247d2420b3a82979704deeeca4ceb7c5f1dc2c1cc","refs":[{"identifier":"Deployment.apps/default/web","resource":{"apiVersion":"apps/v1","kind":"Deployment","namespace":"default","name":"web"},"found":true,"mode":"watchFields","hash":"f5ca79005a58c5044048cf8b9e28058a689ddc434db150d7f72c5c5e2a674676","missingFields":["stringData"]},{"identifier":"Secret/default/db","resource":{"apiVersion":"v1","kind":"Secret","namespace":"default","name":"db"},"found":true,"mode":"watchFields","hash":"369b5a47628c40e80ef0ca197745c5413b675c4aad12f5b3d04c4f4e1c150fb7","keyed":true,"missingFields":["spec"]}],"warnings":[],"outcome":"changed","reevaluate":true,"revision":2,"previousHash":"2b54a92507d8b6f07b58777d35767367d1ce09eaaf02947e3748cff709797c23","definitionChanged":false,"changedFields":[{"identifier":"Deployment.apps/default/web","path":"spec.replicas","before":1,"after":2},{"identifier":"Secret/default/db","path":"stringData.password","before":"(redacted)","after":"(redacted)"}]}', 1798203794264);
INSERT INTO public.feeds VALUES ('default', 1, 0, 0);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'web', 1, '2b54a92507d8b6f07b58777d35767367d1ce09eaaf02947e3748cff709797c23', NULL, 'ea63f2c1f3707981b086cb6a612a1ba1837d673ff7f71522de1d111940d4dc24', '[]', '{"commit":"é\u0000"}', NULL, 1798203794251, 1);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (2, 'default', 'web', 2, '57129247e2a5371e8845005247d2420b3a82979704deeeca4ceb7c5f1dc2c1cc', '2b54a92507d8b6f07b58777d35767367d1ce09eaaf02947e3748cff709797c23', '355350c57b5d087e424e180894a2ac8437d9d49acd379cad0b98768c08f142f0', '[{"identifier":"Deployment.apps/default/web","path":"spec.replicas","before":1,"after":2},{"identifier":"Secret/default/db","path":"stringData.password","before":"(redacted)","after":"(redacted)"}]', '{}', NULL, 1798203794264, NULL);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (4, 'default', 'leased', 1, '2b54a92507d8b6f07b58777d35767367d1ce09eaaf02947e3748cff709797c23', NULL, 'ea63f2c1f3707981b086cb6a612a1ba1837d673ff7f71522de1d111940d4dc24', '[]', '{}', NULL, 1798203794276, NULL);
INSERT INTO public.settings VALUES ('hash_key', 'cd3e82a1f9d0aa3609c0b9ed15a34e2164199d76d2246d7f64d5ec77457fa0c2');
INSERT INTO public.settings VALUES ('hash_key_check', '671e81ca653c6f504fa256e3785e8d6733ba3af7596ce6f36e6bd4fe8c203fee');
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'web', 2, 1, 2, 2, '57129247e2a5371e8845005247d2420b3a82979704deeeca4ceb7c5f1dc2c1cc', '355350c57b5d087e424e180894a2ac8437d9d49acd379cad0b98768c08f142f0', 'facdfc0bbee617596ba2ff02cdc464a47e42b4a4fccc4d0b3566e0a9f5ebada9', '{"Deployment.apps/default/web":{"apiVersion":"apps/v1","kind":"Deployment","value":{"spec":{"replicas":2}}},"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"stringData":{"password":"driftgate:sealed:f46b592396d52e684b1f8960ca439e368546e5fb55339075d15abb58a963252b"}}}}', '{"observedAt":"2026-01-01T00:00:00Z","resourceVersions":{"u-1":2}}', '', 0, 0, 1798203794264, 1798203794264);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (3, 'default', 'gone', 2, 0, 1, 0, '', '', '', '{}', '', '', 0, 0, 1798203794269, 1798203794269);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (4, 'default', 'leased', 1, 1, 1, 0, '2b54a92507d8b6f07b58777d35767367d1ce09eaaf02947e3748cff709797c23', 'ea63f2c1f3707981b086cb6a612a1ba1837d673ff7f71522de1d111940d4dc24', 'facdfc0bbee617596ba2ff02cdc464a47e42b4a4fccc4d0b3566e0a9f5ebada9', '{"Deployment.apps/default/web":{"apiVersion":"apps/v1","kind":"Deployment","value":{"spec":{"replicas":1}}},"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"stringData":{"password":"driftgate:sealed:69b56a8b44d409a30d4bb7414bae7631bee0b15fd0a444250c4f8dae9c5c1fb4"}}}}', '{"observedAt":null,"resourceVersions":{"u-1":1}}', 'd38d0a66c9d570a425c58aafbf28337e', 1, 1798203854276, 1798203794276, 1798203794276);
SELECT pg_catalog.setval('public.revisions_id_seq', 4, true);
SELECT pg_catalog.setval('public.watches_id_seq', 4, true);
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
