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
INSERT INTO public._sqlx_migrations VALUES (1, 'history', '2026-12-25 12:50:08.807095+00', true, '\x7d0647ea7cc5e9251f6d7a5a633064ce3d98eb97098a6fa886ff64c8e9857baf58dc9a11d1180e5887336f828995284e', 69763111);
INSERT INTO public.answers VALUES ('default', 'web', '06b479d2d8a071836b3576bbaa9d44299bfb2b9a0855bee963e3de486794aa60', '5c7cbf417450b36b2da1e77ba26c89686f20741810923e40cffbf064a1172713', '{"algorithm":"sveltos-1","hash":"bac50190baf5e226f9cfeb5fe1ed57efeef2b9e00f708bced6b86aa4d8a2297d","refs":[{"identifier":"Deployment.apps/default/web","resource":{"apiVersion":"apps/v1","kind":"Deployment","namespace":"default","name":"web"},"found":true,"mode":"watchFields","hash":"f5ca79005a58c5044048cf8b9e28058a689ddc434db150d7f72c5c5e2a674676","missingFields":["stringData"]},{"identifier":"Secret/default/db","resource":{"apiVersion":"v1","kind":"Secret","namespace":"default","name":"db"},"found":true,"mode":"watchFields","hash":"3517b10f91fdb33935b475c126f3bcdae821fc62ceca70dbf0dd3b8413326175","keyed":true,"missingFields":["spec"]}],"warnings":[],"outcome":"changed","reevaluate":true,"revision":2,"previousHash":"e430712167273f3ab385000be933efb9939554ec407dd0d50658db9a9b6a60b1","definitionChanged":false,"changedFields":[{"identifier":"Deployment.apps/default/web","path":"spec.replicas","before":1,"after":2},{"identifier":"Secret/default/db","path":"stringData.password","before":"(redacted)","after":"(redacted)"}]}', 1798203008938);
INSERT INTO public.feeds VALUES ('default', 1, 0, 0);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'web', 1, 'e430712167273f3ab385000be933efb9939554ec407dd0d50658db9a9b6a60b1', NULL, '3ac4f03aabcfbecab1a0e765b43f86fbcb9e7e9d41324c3972462845be5a9c39', '[]', '{"commit":"é\u0000"}', NULL, 1798203008910, 1);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (2, 'default', 'web', 2, 'bac50190baf5e226f9cfeb5fe1ed57efeef2b9e00f708bced6b86aa4d8a2297d', 'e430712167273f3ab385000be933efb9939554ec407dd0d50658db9a9b6a60b1', '27f697157a9ddc8476f112d749c0a0f8ba791c3545892e5e0f82abf089b9f3e7', '[{"identifier":"Deployment.apps/default/web","path":"spec.replicas","before":1,"after":2},{"identifier":"Secret/default/db","path":"stringData.password","before":"(redacted)","after":"(redacted)"}]', '{}', NULL, 1798203008938, NULL);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (4, 'default', 'leased', 1, 'e430712167273f3ab385000be933efb9939554ec407dd0d50658db9a9b6a60b1', NULL, '3ac4f03aabcfbecab1a0e765b43f86fbcb9e7e9d41324c3972462845be5a9c39', '[]', '{}', NULL, 1798203008974, NULL);
INSERT INTO public.settings VALUES ('hash_key', 'abde5a9a0d63599657a82a379764be492de6c918b90fe11c40b9e369b08a8da6');
INSERT INTO public.settings VALUES ('hash_key_check', '82edffa2de3e82a72c3747b0d1a1a9e6d38aaad7388c6c925083c2d23956474b');
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'web', 2, 1, 2, 2, 'bac50190baf5e226f9cfeb5fe1ed57efeef2b9e00f708bced6b86aa4d8a2297d', '27f697157a9ddc8476f112d749c0a0f8ba791c3545892e5e0f82abf089b9f3e7', '6704c4c43ebf49f02e40cbc0b6144e03aff4bedb338ea07a3778ba451d34b8dd', '{"Deployment.apps/default/web":{"apiVersion":"apps/v1","kind":"Deployment","value":{"spec":{"replicas":2}}},"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"stringData":{"password":"driftgate:sealed:b10e045319d5c940dc36e601dc25d3c0497c7c545f873b80bb02d8866cfdbe92"}}}}', '{"observedAt":"2026-01-01T00:00:00Z","resourceVersions":{"u-1":2}}', '', 0, 0, 1798203008938, 1798203008938);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (3, 'default', 'gone', 2, 0, 1, 0, '', '', '', '{}', '', '', 0, 0, 1798203008960, 1798203008960);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (4, 'default', 'leased', 1, 1, 1, 0, 'e430712167273f3ab385000be933efb9939554ec407dd0d50658db9a9b6a60b1', '3ac4f03aabcfbecab1a0e765b43f86fbcb9e7e9d41324c3972462845be5a9c39', '6704c4c43ebf49f02e40cbc0b6144e03aff4bedb338ea07a3778ba451d34b8dd', '{"Deployment.apps/default/web":{"apiVersion":"apps/v1","kind":"Deployment","value":{"spec":{"replicas":1}}},"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"stringData":{"password":"driftgate:sealed:4f3d33dfba44082fb729b04c7a83e6c8986f3bd1b6f46c90a3a4627c3b30b06e"}}}}', '{"observedAt":null,"resourceVersions":{"u-1":1}}', '870c75c7535b3cfa6e63440db213129d', 1, 1798203068974, 1798203008974, 1798203008974);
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
