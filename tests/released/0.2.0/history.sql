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
CREATE TABLE public.cluster_objects (
    cluster bigint NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C",
    bytes bigint NOT NULL,
    body text NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE public.cluster_terms (
    cluster bigint NOT NULL,
    term bigint NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.clusters (
    id bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    edition bigint DEFAULT 0 NOT NULL,
    taken_at bigint DEFAULT 0 NOT NULL,
    objects bigint DEFAULT 0 NOT NULL,
    head text DEFAULT ''::text NOT NULL
);
ALTER TABLE public.clusters ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.clusters_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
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
    place bigint,
    cluster text,
    attempts text DEFAULT '[]'::text NOT NULL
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
    evaluated_at bigint DEFAULT 0 NOT NULL,
    cluster text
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
INSERT INTO public._sqlx_migrations VALUES (1, 'history', '2026-12-30 08:59:57.173613+00', true, '\x7d0647ea7cc5e9251f6d7a5a633064ce3d98eb97098a6fa886ff64c8e9857baf58dc9a11d1180e5887336f828995284e', 15566798);
INSERT INTO public._sqlx_migrations VALUES (2, 'snapshots', '2026-12-30 08:59:57.173613+00', true, '\x43009dd0e2058e97dc4521f1ba57052c5936648749615122aa1125a4d0bd4307857d4b7fd6b0b68f00fc1075b2d0382d', 7922870);
INSERT INTO public.answers VALUES ('default', 'web', 'ff80515df8e7b6cdd1ba52b1f9315aa691d1022517bef5a065b32499e9a17241', '96dba2748a35e3b0d406e4b3548ef2180b6842cc4e6642d0561d6ad3fcf350ec', '{"algorithm":"sveltos-1","hash":"3a4724ad4fa95a9ec59297181d66994744b33e93feb9b5d8e887c544774d249c","refs":[{"identifier":"Deployment.apps/default/web","resource":{"apiVersion":"apps/v1","kind":"Deployment","namespace":"default","name":"web"},"found":true,"mode":"watchFields","hash":"f5ca79005a58c5044048cf8b9e28058a689ddc434db150d7f72c5c5e2a674676","missingFields":["stringData"]},{"identifier":"Secret/default/db","resource":{"apiVersion":"v1","kind":"Secret","namespace":"default","name":"db"},"found":true,"mode":"watchFields","hash":"9044de509e7ddaa1ecdd37be81a4bbe5c386a48f28fa4b8f7c7ba694c0dd4396","keyed":true,"missingFields":["spec"]}],"warnings":[],"outcome":"changed","reevaluate":true,"revision":2,"previousHash":"9b62e02676b4abb5e850f1f36be58e881c9642b5b004aa4c9ea20d1f5e048d93","definitionChanged":false,"changedFields":[{"identifier":"Deployment.apps/default/web","path":"spec.replicas","before":1,"after":2},{"identifier":"Secret/default/db","path":"stringData.password","before":"(redacted)","after":"(redacted)"}]}', 1798621197269);
INSERT INTO public.cluster_objects VALUES (1, 'b4878fb148fd4062b31254234ae6d3fa', 101, '{"apiVersion":"v1","data":{"password":"driftgate:withheld"},"kind":"Secret","metadata":{"name":"db"}}');
INSERT INTO public.cluster_objects VALUES (1, '206806276265f06747e1f807772ce211', 271, '{"apiVersion":"admissionregistration.k8s.io/v1","kind":"ValidatingAdmissionPolicy","metadata":{"name":"a"},"spec":{"matchConstraints":{"resourceRules":[{"apiGroups":["*"],"apiVersions":["*"],"operations":["*"],"resources":["*"]}]},"validations":[{"expression":"false"}]}}');
INSERT INTO public.cluster_objects VALUES (1, '9e5c44fe9ec388a801cf3fc2b3abdb29', 169, '{"apiVersion":"admissionregistration.k8s.io/v1","kind":"ValidatingAdmissionPolicyBinding","metadata":{"name":"a"},"spec":{"policyName":"a","validationActions":["Deny"]}}');
INSERT INTO public.cluster_objects VALUES (1, '2a0ee931fb703357e3b1e647ee8d14ff', 239, '{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"a"},"spec":{"group":"a.example","names":{"kind":"Disk"},"versions":[{"name":"v1","schema":{"openAPIV3Schema":{"type":"object"}},"served":true}]}}');
INSERT INTO public.cluster_objects VALUES (1, '9a5d3b269d33df97cc0ae2167f7a61ce', 165, '{"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"name":"a"},"spec":{"maxReplicas":9,"scaleTargetRef":{"kind":"Deployment","name":"web"}}}');
INSERT INTO public.cluster_objects VALUES (1, '261037cb1275b5ea213ed601200e8950', 122, '{"apiVersion":"v1","kind":"LimitRange","metadata":{"name":"a"},"spec":{"limits":[{"max":{"cpu":"1"},"type":"Container"}]}}');
INSERT INTO public.cluster_objects VALUES (1, '9a6c9e6880153b9f95a29d93e8a97456', 133, '{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"},"spec":{"containers":[{"envFrom":[{"secretRef":{"name":"db"}}],"name":"a"}]}}');
INSERT INTO public.cluster_objects VALUES (1, 'b6d89a665b996efff871eaa2399811c0', 126, '{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web","resourceVersion":"3","uid":"u-1"},"spec":{"replicas":3}}');
INSERT INTO public.cluster_terms VALUES (1, -7637225410677570539, 'b4878fb148fd4062b31254234ae6d3fa');
INSERT INTO public.cluster_terms VALUES (1, -7516181387154912620, 'b4878fb148fd4062b31254234ae6d3fa');
INSERT INTO public.cluster_terms VALUES (1, 3423011997879012869, 'b4878fb148fd4062b31254234ae6d3fa');
INSERT INTO public.cluster_terms VALUES (1, 5235396469618384492, 'b4878fb148fd4062b31254234ae6d3fa');
INSERT INTO public.cluster_terms VALUES (1, -4578102084326889114, '206806276265f06747e1f807772ce211');
INSERT INTO public.cluster_terms VALUES (1, 4500197344560534940, '206806276265f06747e1f807772ce211');
INSERT INTO public.cluster_terms VALUES (1, 5984786513546796261, '206806276265f06747e1f807772ce211');
INSERT INTO public.cluster_terms VALUES (1, 6600317240339180281, '206806276265f06747e1f807772ce211');
INSERT INTO public.cluster_terms VALUES (1, -2439449283332132670, '9e5c44fe9ec388a801cf3fc2b3abdb29');
INSERT INTO public.cluster_terms VALUES (1, -292353712146038954, '9e5c44fe9ec388a801cf3fc2b3abdb29');
INSERT INTO public.cluster_terms VALUES (1, 5984786513546796261, '9e5c44fe9ec388a801cf3fc2b3abdb29');
INSERT INTO public.cluster_terms VALUES (1, 8026564721151536692, '9e5c44fe9ec388a801cf3fc2b3abdb29');
INSERT INTO public.cluster_terms VALUES (1, -1403505923492947754, '2a0ee931fb703357e3b1e647ee8d14ff');
INSERT INTO public.cluster_terms VALUES (1, 1743673256387227921, '2a0ee931fb703357e3b1e647ee8d14ff');
INSERT INTO public.cluster_terms VALUES (1, 4295131763395167652, '2a0ee931fb703357e3b1e647ee8d14ff');
INSERT INTO public.cluster_terms VALUES (1, 5250320104922257184, '2a0ee931fb703357e3b1e647ee8d14ff');
INSERT INTO public.cluster_terms VALUES (1, -7669531510583662560, '9a5d3b269d33df97cc0ae2167f7a61ce');
INSERT INTO public.cluster_terms VALUES (1, -7637225410677570539, '9a5d3b269d33df97cc0ae2167f7a61ce');
INSERT INTO public.cluster_terms VALUES (1, -7108634290370242560, '9a5d3b269d33df97cc0ae2167f7a61ce');
INSERT INTO public.cluster_terms VALUES (1, -4703751773098831423, '9a5d3b269d33df97cc0ae2167f7a61ce');
INSERT INTO public.cluster_terms VALUES (1, -3207799957908915291, '9a5d3b269d33df97cc0ae2167f7a61ce');
INSERT INTO public.cluster_terms VALUES (1, 7279271877183355195, '9a5d3b269d33df97cc0ae2167f7a61ce');
INSERT INTO public.cluster_terms VALUES (1, -7987228333049487896, '261037cb1275b5ea213ed601200e8950');
INSERT INTO public.cluster_terms VALUES (1, -7637225410677570539, '261037cb1275b5ea213ed601200e8950');
INSERT INTO public.cluster_terms VALUES (1, -297696259179571611, '261037cb1275b5ea213ed601200e8950');
INSERT INTO public.cluster_terms VALUES (1, 5994395761958182740, '261037cb1275b5ea213ed601200e8950');
INSERT INTO public.cluster_terms VALUES (1, -7637225410677570539, '9a6c9e6880153b9f95a29d93e8a97456');
INSERT INTO public.cluster_terms VALUES (1, -1852532990430609978, '9a6c9e6880153b9f95a29d93e8a97456');
INSERT INTO public.cluster_terms VALUES (1, -1771476533219259307, '9a6c9e6880153b9f95a29d93e8a97456');
INSERT INTO public.cluster_terms VALUES (1, 291721120900632019, '9a6c9e6880153b9f95a29d93e8a97456');
INSERT INTO public.cluster_terms VALUES (1, 5237413166339534365, '9a6c9e6880153b9f95a29d93e8a97456');
INSERT INTO public.cluster_terms VALUES (1, -9018274960982478795, 'b6d89a665b996efff871eaa2399811c0');
INSERT INTO public.cluster_terms VALUES (1, -7637225410677570539, 'b6d89a665b996efff871eaa2399811c0');
INSERT INTO public.cluster_terms VALUES (1, -4492225704543510702, 'b6d89a665b996efff871eaa2399811c0');
INSERT INTO public.cluster_terms VALUES (1, 7123449870000749497, 'b6d89a665b996efff871eaa2399811c0');
INSERT INTO public.clusters OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'eu', 2, 1767398400000, 8, '{"kubernetesVersion":"1.31","covers":{"kinds":["CustomResourceDefinition.apiextensions.k8s.io","Deployment.apps","HorizontalPodAutoscaler.autoscaling","LimitRange","Pod","Secret","ValidatingAdmissionPolicy.admissionregistration.k8s.io","ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io"],"namespaces":["default"]},"statesCovers":false,"unread":[]}');
INSERT INTO public.feeds VALUES ('default', 1, 0, 0);
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'web', 1, '9b62e02676b4abb5e850f1f36be58e881c9642b5b004aa4c9ea20d1f5e048d93', NULL, 'de3a958c1b229175d21942b04016aee4f803424249f99a80b93c1bb5b329b241', '[]', '{"commit":"é\u0000"}', NULL, 1798621197256, 1, NULL, '[]');
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (2, 'default', 'web', 2, '3a4724ad4fa95a9ec59297181d66994744b33e93feb9b5d8e887c544774d249c', '9b62e02676b4abb5e850f1f36be58e881c9642b5b004aa4c9ea20d1f5e048d93', '444b3b8eeb8bc3d49c42a30aa5822eec2909348743c3d6978d883dde4a810ff2', '[{"identifier":"Deployment.apps/default/web","path":"spec.replicas","before":1,"after":2},{"identifier":"Secret/default/db","path":"stringData.password","before":"(redacted)","after":"(redacted)"}]', '{}', NULL, 1798621197269, NULL, NULL, '[]');
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (4, 'default', 'leased', 1, '9b62e02676b4abb5e850f1f36be58e881c9642b5b004aa4c9ea20d1f5e048d93', NULL, 'de3a958c1b229175d21942b04016aee4f803424249f99a80b93c1bb5b329b241', '[]', '{}', NULL, 1798621197288, NULL, NULL, '[{"result":"expired","at":"2026-12-30T08:59:58.288Z"}]');
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (5, 'default', 'labels', 1, 'fec1324de681c7c58680b197ff6033f0795deb7367d60f94d4cbf0365538b87b', NULL, '4369e470c2fb2261973707eb00cfd73c4958d65bb7715079359d40f8956b9882', '[]', '{}', NULL, 1798621198395, NULL, NULL, '[]');
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (6, 'default', 'whole', 1, '5f45e445402f24892f962e0d0fa66c4673c0907c266db75f3519a8165e71635f', NULL, '9fe4cec376c0ec724c54fa6a3a7456fe0abf8ece00e3d0164dc2fe7228a809a1', '[]', '{}', NULL, 1798621198400, NULL, NULL, '[]');
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (7, 'default', 'nested', 1, '58c091754fa7ef0889fd8da47b0ecaeae76ba129e8c6617d3f4729e9a5e44c46', NULL, '6917b113d54d08514e8f50383ad537f32351c5224df661d7f8c58a2c8bcc8ec4', '[]', '{}', NULL, 1798621198405, NULL, NULL, '[]');
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (8, 'default', 'misspelt', 1, 'be4c07a54d0227b15e8c975f288c406161bef1f2cda0b7d99d15a989cd9264a8', NULL, '230ea29d6d6cab13847c04d6983d86a1473fab484900b1544fe9c27b24957a67', '[]', '{}', NULL, 1798621198409, NULL, NULL, '[]');
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (9, 'default', 'beside', 1, '0b17762d65dee33b81540f4e13daed892757e1d37e194dc39181da969795af0a', NULL, 'c8cc008f7f08139d8bc2fd234390083b8b2da16f9546e2cdd9860fa7546f46ca', '[]', '{}', NULL, 1798621198414, NULL, NULL, '[]');
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (10, 'default', 'pushed', 1, '737943c244b60a17d31834813f0c9ec3fcb5a76da13db635383566d1cd41ea31', NULL, '0797ba55d863633d29d0efd0df481814def282239e4a4511b44e7a769f75bc65', '[]', '{}', NULL, 1798621198441, NULL, 'eu', '[{"result":"succeeded","at":"2026-12-30T08:59:58.445Z"}]');
INSERT INTO public.revisions OVERRIDING SYSTEM VALUE VALUES (11, 'default', 'pushed', 2, '6c0b38c857dd1de583afcca032ed7a9d3463b7116da6636cfa32ccb21739b981', '737943c244b60a17d31834813f0c9ec3fcb5a76da13db635383566d1cd41ea31', '533fbafb16a9b9bf5aac3d57b68f61c6a82b59eff17ba211fe77522acae4aa26', '[{"identifier":"Deployment.apps/default/web","path":"spec.replicas","before":2,"after":3}]', '{}', NULL, 1798621198458, NULL, 'eu', '[{"result":"succeeded","at":"2026-12-30T08:59:58.461Z"}]');
INSERT INTO public.settings VALUES ('hash_key', 'c130a03869fb50df38a1e170497f11f13c7336d9d00b64127adba6c2f6130f23');
INSERT INTO public.settings VALUES ('hash_key_check', '93014c019606891f854492507e590097eee778562ac7a4fe994cdb51c402abb3');
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (8, 'default', 'misspelt', 1, 1, 1, 1, 'be4c07a54d0227b15e8c975f288c406161bef1f2cda0b7d99d15a989cd9264a8', '230ea29d6d6cab13847c04d6983d86a1473fab484900b1544fe9c27b24957a67', '270834a701f5df242c816a43d4f355137cb4806c5b40438a8295a9ebcaa9f44f', '{"secret/default/db":{"apiVersion":"v1","kind":"secret","value":{"apiVersion":"v1","data":{"a":"driftgate:sealed:5f93160c0e85c4aa3a4bc06794f78264b9bc754b7f63891c3f54f54adfca370c"},"kind":"secret","metadata":{"labels":{"tier":"driftgate:sealed:cdab5b6e169c41c8de7db5115aad1b2f1c90dbd9232a72eed8089a7e3d9cb727"},"name":"db"}},"sealedByContent":true}}', '{"observedAt":null,"resourceVersions":{}}', '', 0, 0, 1798621198409, 1798621198409, NULL);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'web', 2, 1, 2, 2, '3a4724ad4fa95a9ec59297181d66994744b33e93feb9b5d8e887c544774d249c', '444b3b8eeb8bc3d49c42a30aa5822eec2909348743c3d6978d883dde4a810ff2', 'f5c350f708ac53a79e95b819df091e06d4e4c6af4a05ce7877a6a76c6ba84d1a', '{"Deployment.apps/default/web":{"apiVersion":"apps/v1","kind":"Deployment","value":{"spec":{"replicas":2}},"sealedByContent":true},"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"stringData":{"password":"driftgate:sealed:ae4dd4ca1d0cc475f397a2a5ac803451814bf0617ace686174b6a55c0cd2b19f"}},"sealedByContent":true}}', '{"observedAt":"2026-01-01T00:00:00Z","resourceVersions":{"u-1":2}}', '', 0, 0, 1798621197269, 1798621197269, NULL);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (3, 'default', 'gone', 2, 0, 1, 0, '', '', '', '{}', '', '', 0, 0, 1798621197276, 1798621197276, NULL);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (4, 'default', 'leased', 1, 1, 1, 0, '9b62e02676b4abb5e850f1f36be58e881c9642b5b004aa4c9ea20d1f5e048d93', 'de3a958c1b229175d21942b04016aee4f803424249f99a80b93c1bb5b329b241', 'f5c350f708ac53a79e95b819df091e06d4e4c6af4a05ce7877a6a76c6ba84d1a', '{"Deployment.apps/default/web":{"apiVersion":"apps/v1","kind":"Deployment","value":{"spec":{"replicas":1}},"sealedByContent":true},"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"stringData":{"password":"driftgate:sealed:bff0f40ef0d3a267e9b7d29f1db468d95d9a795fe1987d0c12f99d3e8c2edd8d"}},"sealedByContent":true}}', '{"observedAt":null,"resourceVersions":{"u-1":1}}', '4c6a4bde45495a391b13d0169d33db6d', 1, 1798621198288, 1798621197288, 1798621197288, NULL);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (5, 'default', 'labels', 1, 1, 1, 1, 'fec1324de681c7c58680b197ff6033f0795deb7367d60f94d4cbf0365538b87b', '4369e470c2fb2261973707eb00cfd73c4958d65bb7715079359d40f8956b9882', 'f9540038b4f5ae0f5b4842d740dbabba8c29dba87b6825a2a21bf5cba4d24b9e', '{"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"metadata":{"labels":{"tier":"driftgate:sealed:63d2c6217b7e927d3013bc713808db7cc0d57bb9233718309c67bafef0107c6c"}}},"sealedByContent":true}}', '{"observedAt":null,"resourceVersions":{}}', '', 0, 0, 1798621198395, 1798621198395, NULL);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (6, 'default', 'whole', 1, 1, 1, 1, '5f45e445402f24892f962e0d0fa66c4673c0907c266db75f3519a8165e71635f', '9fe4cec376c0ec724c54fa6a3a7456fe0abf8ece00e3d0164dc2fe7228a809a1', '270834a701f5df242c816a43d4f355137cb4806c5b40438a8295a9ebcaa9f44f', '{"Secret/default/db":{"apiVersion":"v1","kind":"Secret","value":{"apiVersion":"v1","data":{"a":"driftgate:sealed:01fb42543ce66b011d1a9d90c917db05b816385dc964641d6ad3bf8417f63a64"},"kind":"Secret","metadata":{"labels":{"tier":"driftgate:sealed:63d2c6217b7e927d3013bc713808db7cc0d57bb9233718309c67bafef0107c6c"},"name":"db"}},"sealedByContent":true},"Template.a.example/default/a":{"apiVersion":"a.example/v1","kind":"Template","value":{"apiVersion":"a.example/v1","kind":"Template","metadata":{"name":"a"},"objects":[{"apiVersion":"v1","data":{"a":"driftgate:sealed:89d24236c2ebcb5e1102afc11b8ec894b91be8f5596387f51c794661cc69d0b5"},"kind":"Secret","metadata":{"labels":{"tier":"driftgate:sealed:629351293734abaa0e6ab47aac682ad7beb3bab38ffdf3e23d4569ca3f721e0c"},"name":"db"}}]},"sealedByContent":true}}', '{"observedAt":null,"resourceVersions":{}}', '', 0, 0, 1798621198400, 1798621198400, NULL);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (7, 'default', 'nested', 1, 1, 1, 1, '58c091754fa7ef0889fd8da47b0ecaeae76ba129e8c6617d3f4729e9a5e44c46', '6917b113d54d08514e8f50383ad537f32351c5224df661d7f8c58a2c8bcc8ec4', '274de512e670183338897ae270d9910a8972c90f8f4ce9b2786ba25909efdf01', '{"Template.a.example/default/a":{"apiVersion":"a.example/v1","kind":"Template","value":{"objects":[{"data":{"a":"driftgate:sealed:89d24236c2ebcb5e1102afc11b8ec894b91be8f5596387f51c794661cc69d0b5"}}]},"sealedByContent":true}}', '{"observedAt":null,"resourceVersions":{}}', '', 0, 0, 1798621198405, 1798621198405, NULL);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (9, 'default', 'beside', 1, 1, 1, 1, '0b17762d65dee33b81540f4e13daed892757e1d37e194dc39181da969795af0a', 'c8cc008f7f08139d8bc2fd234390083b8b2da16f9546e2cdd9860fa7546f46ca', 'f2a3ae0796c552810d51115a1f31fa26854dc52f26f866472cb4ac76dfa1d147', '{"Pod/default/a":{"apiVersion":"v1","kind":"Pod","value":{"spec":{"containers":[{"args":["driftgate:sealed:00cdf990239a81224ad87458b85d41f77784bd4401ba8b6cb588331acf91f685"],"name":"app","workingDir":"driftgate:sealed:936308f2f201596cf0ef02503cfd8888a7f44352b5d4e477f1f31d251a2e0eaa"}]}},"sealedByContent":true}}', '{"observedAt":null,"resourceVersions":{}}', '', 0, 0, 1798621198414, 1798621198414, NULL);
INSERT INTO public.watches OVERRIDING SYSTEM VALUE VALUES (10, 'default', 'pushed', 4, 1, 2, 2, '6c0b38c857dd1de583afcca032ed7a9d3463b7116da6636cfa32ccb21739b981', '533fbafb16a9b9bf5aac3d57b68f61c6a82b59eff17ba211fe77522acae4aa26', '0e2b3d978e2d26049a3139129735937fcd0c751e7673db161835ca0219bbc78b', '{"Deployment.apps/default/web":{"apiVersion":"apps/v1","kind":"Deployment","value":{"spec":{"replicas":3}},"sealedByContent":true}}', '{"observedAt":"2026-01-03T00:00:00Z","resourceVersions":{"u-1":3}}', 'e87fdebbb4591bac1e886205a9cbc738', 2, 0, 1798621198458, 1798621198458, 'eu');
SELECT pg_catalog.setval('public.clusters_id_seq', 2, true);
SELECT pg_catalog.setval('public.revisions_id_seq', 11, true);
SELECT pg_catalog.setval('public.watches_id_seq', 10, true);
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT answers_pkey PRIMARY KEY (tenant, watch, key_digest);
ALTER TABLE ONLY public.cluster_objects
    ADD CONSTRAINT cluster_objects_pkey PRIMARY KEY (digest, cluster);
ALTER TABLE ONLY public.cluster_terms
    ADD CONSTRAINT cluster_terms_pkey PRIMARY KEY (cluster, term, digest);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_tenant_name_key UNIQUE (tenant, name);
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
CREATE INDEX cluster_objects_by_cluster ON public.cluster_objects USING btree (cluster);
CREATE INDEX cluster_terms_by_object ON public.cluster_terms USING btree (digest, cluster);
CREATE UNIQUE INDEX revisions_by_place ON public.revisions USING btree (tenant, place) WHERE (place IS NOT NULL);
CREATE INDEX revisions_by_state ON public.revisions USING btree (state_digest, watch, tenant, revision);
CREATE INDEX revisions_unplaced ON public.revisions USING btree (tenant, id) WHERE (place IS NULL);
