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
CREATE SCHEMA actiond;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE actiond.actions (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    type text COLLATE pg_catalog."C",
    agent text COLLATE pg_catalog."C",
    parent text COLLATE pg_catalog."C",
    phase text NOT NULL COLLATE pg_catalog."C",
    priority bigint NOT NULL,
    ready_at double precision NOT NULL,
    expires_at double precision,
    dedup_key text COLLATE pg_catalog."C",
    limit_key text COLLATE pg_catalog."C",
    ended_at double precision,
    record text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT actions_check CHECK (((ended_at IS NOT NULL) = ((phase = 'completed'::text) OR (phase = 'failed'::text) OR (phase = 'canceled'::text))))
);
CREATE TABLE actiond.blob_uses (
    action bigint NOT NULL,
    blob text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE actiond.blobs (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    encoding_format text NOT NULL COLLATE pg_catalog."C",
    size bigint NOT NULL,
    sha256 text NOT NULL COLLATE pg_catalog."C",
    unused_since double precision
);
CREATE TABLE actiond.counters (
    last_seq bigint NOT NULL,
    last_event bigint NOT NULL,
    last_token bigint NOT NULL,
    forgotten_event bigint NOT NULL
);
CREATE TABLE actiond.counts (
    queue text NOT NULL COLLATE pg_catalog."C",
    phase text NOT NULL COLLATE pg_catalog."C",
    actions bigint NOT NULL,
    CONSTRAINT counts_actions_check CHECK ((actions >= 0))
);
CREATE TABLE actiond.definitions (
    digest text NOT NULL COLLATE pg_catalog."C",
    rank bigint NOT NULL
);
CREATE TABLE actiond.dependencies (
    action bigint NOT NULL,
    "position" bigint NOT NULL,
    needs bigint NOT NULL
);
CREATE TABLE actiond.documents (
    action bigint NOT NULL,
    body text NOT NULL COLLATE pg_catalog."C",
    state text COLLATE pg_catalog."C",
    next text COLLATE pg_catalog."C"
);
CREATE TABLE actiond.events (
    id bigint NOT NULL,
    action bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    data text NOT NULL COLLATE pg_catalog."C",
    body text COLLATE pg_catalog."C",
    CONSTRAINT events_check CHECK (((body IS NULL) OR (kind = 'final'::text)))
);
CREATE TABLE actiond.keys (
    digest text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL COLLATE pg_catalog."C",
    created_at double precision NOT NULL,
    revoked_at double precision,
    CONSTRAINT keys_role_check CHECK ((role = ANY (ARRAY['operator'::text, 'client'::text])))
);
CREATE TABLE actiond.leader (
    epoch bigint NOT NULL,
    holder text,
    lease_ends timestamp with time zone,
    format integer
);
CREATE TABLE actiond.names (
    iri text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    action bigint NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE actiond.queues (
    name text NOT NULL COLLATE pg_catalog."C",
    definition text NOT NULL COLLATE pg_catalog."C",
    paused bigint NOT NULL,
    recent_starts text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE actiond.schedules (
    name text NOT NULL COLLATE pg_catalog."C",
    schedule text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE actiond.token_secret (
    secret text NOT NULL COLLATE pg_catalog."C"
);
INSERT INTO actiond.actions VALUES (4, '01a2cae1-6684-75b8-a53c-fcdd2e88b095', 'shop', 'RefundAction', NULL, NULL, NULL, 'canceled', 0, 4922899200, NULL, NULL, NULL, 1798700099.2184634, '{"seq":4,"id":"01a2cae1-6684-75b8-a53c-fcdd2e88b095","iri":"urn:uuid:01a2cae1-6684-75b8-a53c-fcdd2e88b095","queue":"RefundAction","digest":"a2b86d59ccd71e7e3ed44f0a139400e38774da6adee78853e3cae9f0f7a3c5f2","submitted_at":1798700099.2048414,"phase":"canceled","ready_at":4922899200.0,"owner":"shop","dispatch":{"sent":"{\"notBefore\":\"2126-01-01T00:00:00Z\"}","not_before":4922899200.0},"ended_at":1798700099.2184634,"cancel_requested":true,"last_event":19}');
INSERT INTO actiond.actions VALUES (1, '01a2cae1-665f-793e-bd6e-338b40979124', 'shop', 'ShoutAction', NULL, NULL, NULL, 'completed', 0, 1798700099.167962, NULL, NULL, NULL, 1798700099.1883225, '{"seq":1,"id":"01a2cae1-665f-793e-bd6e-338b40979124","iri":"urn:uuid:01a2cae1-665f-793e-bd6e-338b40979124","queue":"ShoutAction","digest":"fa508277892d1465e2929c1ae38c99131b7d792eccaec445198adfedbc4d1452","submitted_at":1798700099.167962,"phase":"completed","ready_at":1798700099.167962,"owner":"shop","has_handled":true,"attempt":1,"started_at":1798700099.1762738,"ended_at":1798700099.1883225,"progress":100,"progress_events":3,"output_size":10,"last_event":7}');
INSERT INTO actiond.actions VALUES (2, '01a2cae1-6677-712e-ba44-1a668e543680', 'shop', 'RefundAction', NULL, NULL, NULL, 'completed', 0, 1798700099.192186, NULL, NULL, NULL, 1798700099.19519, '{"seq":2,"id":"01a2cae1-6677-712e-ba44-1a668e543680","iri":"urn:refund:1","queue":"RefundAction","digest":"77c8374b0957954991f5e4b12ecd628c47750f6deb3de4e63eccbc39a7edc2e5","submitted_at":1798700099.192186,"phase":"completed","ready_at":1798700099.192186,"owner":"shop","has_handled":true,"attempt":1,"started_at":1798700099.19519,"ended_at":1798700099.19519,"progress":100,"last_event":10}');
INSERT INTO actiond.actions VALUES (3, '01a2cae1-667e-7f1f-be76-4f7ddad16f1c', 'shop', 'RefundAction', NULL, NULL, NULL, 'failed', 0, 1798700099.1986666, NULL, NULL, NULL, 1798700099.2021973, '{"seq":3,"id":"01a2cae1-667e-7f1f-be76-4f7ddad16f1c","iri":"urn:uuid:01a2cae1-667e-7f1f-be76-4f7ddad16f1c","queue":"RefundAction","digest":"d7af3bcf661d047c6306e3508aa0f6640d8a949f4d5aded2f23fd56716b46ba6","submitted_at":1798700099.1986666,"phase":"failed","ready_at":1798700099.1986666,"owner":"shop","attempt":1,"failures":1,"started_at":1798700099.2021973,"ended_at":1798700099.2021973,"error":"{\"@type\":\"Error\",\"name\":\"Abort\",\"description\":\"there is no such order\",\"stack\":\"Traceback (most recent call last):\\n  File \\\"/tmp/tmpaqj47z5e/tasks.py\\\", line 20, in refund\\n    raise Abort(\\\"there is no such order\\\")\\nactiond.sdk.errors.Abort: there is no such order\\n\"}","last_event":13}');
INSERT INTO actiond.actions VALUES (5, '01a2cae1-6687-7d07-96cd-76d5c07ac847', 'shop', 'RefundAction', NULL, NULL, NULL, 'delayed', 0, 4922899200, NULL, 'three', NULL, NULL, '{"seq":5,"id":"01a2cae1-6687-7d07-96cd-76d5c07ac847","iri":"urn:uuid:01a2cae1-6687-7d07-96cd-76d5c07ac847","queue":"RefundAction","digest":"4e365fe142d580dfc0d70139b61633baaebfd3f20c7cbeb3fb61bfe553cab846","submitted_at":1798700099.2074914,"phase":"delayed","ready_at":4922899200.0,"owner":"shop","dispatch":{"sent":"{\"notBefore\":\"2126-01-01T00:00:00Z\",\"dedupKey\":\"three\"}","not_before":4922899200.0,"dedup_key":"three"},"last_event":15}');
INSERT INTO actiond.actions VALUES (6, '01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8', 'shop', 'RemindAction', NULL, NULL, NULL, 'delayed', 0, 4952300099.214984, NULL, NULL, NULL, NULL, '{"seq":6,"id":"01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8","iri":"urn:uuid:01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8","queue":"RemindAction","digest":"a3b88fe26076517e2bcb5e5d1596b485792ee6b2bcc5f41bce494712929e380b","submitted_at":1798700099.2106616,"phase":"delayed","ready_at":4952300099.214984,"owner":"shop","has_state":true,"attempt":1,"started_at":1798700099.2132053,"last_event":18}');
INSERT INTO actiond.actions VALUES (8, '01a2cae1-669d-7ddd-a740-a101a04de6bb', 'shop', 'RefundAction', NULL, NULL, NULL, 'ready', 0, 1798700099.2293937, NULL, NULL, NULL, NULL, '{"seq":8,"id":"01a2cae1-669d-7ddd-a740-a101a04de6bb","iri":"urn:uuid:01a2cae1-669d-7ddd-a740-a101a04de6bb","queue":"RefundAction","digest":"71bb0913bfa5b07cabaf82cb3171aa116a720327052194b47329be61b0b26660","submitted_at":1798700099.2293937,"phase":"ready","ready_at":1798700099.2293937,"owner":"shop","last_event":21}');
INSERT INTO actiond.actions VALUES (9, '01a2cae1-66a1-7afe-b067-543b36aa05ea', 'shop', 'RefundAction', NULL, NULL, NULL, 'blocked', 0, 1798700099.2332838, NULL, NULL, NULL, NULL, '{"seq":9,"id":"01a2cae1-66a1-7afe-b067-543b36aa05ea","iri":"urn:uuid:01a2cae1-66a1-7afe-b067-543b36aa05ea","queue":"RefundAction","digest":"0ba50624c0918d050d4d1ca6f5fb4f3eefc96b898d594b22e62faa1a0e4c91b2","submitted_at":1798700099.2332838,"phase":"blocked","ready_at":1798700099.2332838,"owner":"shop","dispatch":{"sent":"{\"after\":[\"urn:refund:4\"]}","after":["urn:refund:4"]},"dependencies":1,"blockers":1,"last_event":22}');
INSERT INTO actiond.actions VALUES (7, '01a2cae1-669a-7a54-b00a-8c3e340d7c2f', 'shop', 'RefundAction', NULL, NULL, NULL, 'ready', 0, 1798700099.2265587, NULL, NULL, NULL, NULL, '{"seq":7,"id":"01a2cae1-669a-7a54-b00a-8c3e340d7c2f","iri":"urn:refund:4","queue":"RefundAction","digest":"8d3e8377be79628fea550cc51a51e5820a7191edbb51d4fb56e132ce1c22e6b0","submitted_at":1798700099.2265587,"phase":"ready","ready_at":1798700099.2265587,"owner":"shop","awaited":true,"last_event":20}');
INSERT INTO actiond.actions VALUES (10, '01a2cae1-66a6-7dab-bb8a-626df8604a8e', 'shop', 'ShoutAction', NULL, NULL, NULL, 'ready', 0, 1798700099.2390492, NULL, NULL, NULL, NULL, '{"seq":10,"id":"01a2cae1-66a6-7dab-bb8a-626df8604a8e","iri":"urn:uuid:01a2cae1-66a6-7dab-bb8a-626df8604a8e","queue":"ShoutAction","digest":"2142d2ecfce884c9a0f18b9ba39858743892327362c43453b34d937944ad7d26","submitted_at":1798700099.2390492,"phase":"ready","ready_at":1798700099.2390492,"owner":"shop","last_event":23}');
INSERT INTO actiond.actions VALUES (14, '01a2cae1-66b3-716c-95a5-2964e8496bdc', 'shop', 'ExportAction', NULL, NULL, NULL, 'ready', 0, 1798700099.251687, NULL, NULL, NULL, NULL, '{"seq":14,"id":"01a2cae1-66b3-716c-95a5-2964e8496bdc","iri":"urn:uuid:01a2cae1-66b3-716c-95a5-2964e8496bdc","queue":"ExportAction","digest":"1e7d657c42a08fccbecd63ccc8b2819f92360c5809d64f61974913be43e5b849","submitted_at":1798700099.251687,"phase":"ready","ready_at":1798700099.251687,"owner":"shop","has_state":true,"attempt":1,"started_at":1798700099.25865,"progress_events":1,"last_event":33}');
INSERT INTO actiond.actions VALUES (12, '01a2cae1-66ad-75ea-8b60-25121e75d755', 'shop', 'RefundAction', NULL, NULL, 'urn:uuid:01a2cae1-66a9-7171-91f5-925459f19225', 'ready', 0, 1798700099.2450385, NULL, NULL, NULL, NULL, '{"seq":12,"id":"01a2cae1-66ad-75ea-8b60-25121e75d755","iri":"urn:uuid:01a2cae1-66ab-7724-a447-a67517d2fddc","queue":"RefundAction","digest":"001ce1b4d75cba5d814b50658dfe3db5640a15bf03e859bf95abd9140f0e0aa2","submitted_at":1798700099.2450385,"phase":"ready","ready_at":1798700099.2450385,"owner":"shop","parent":"urn:uuid:01a2cae1-66a9-7171-91f5-925459f19225","awaited":true,"last_event":26}');
INSERT INTO actiond.actions VALUES (13, '01a2cae1-66ad-7980-becd-5cf6b22bfbe8', 'shop', 'RefundAction', NULL, NULL, 'urn:uuid:01a2cae1-66a9-7171-91f5-925459f19225', 'ready', 0, 1798700099.2450385, NULL, NULL, NULL, NULL, '{"seq":13,"id":"01a2cae1-66ad-7980-becd-5cf6b22bfbe8","iri":"urn:uuid:01a2cae1-66ab-7061-a912-6f562f8bd832","queue":"RefundAction","digest":"3e265a542ec8f57ad6df6c7757702a83076ca38f3eb07ca5bbff230c298ecab5","submitted_at":1798700099.2450385,"phase":"ready","ready_at":1798700099.2450385,"owner":"shop","parent":"urn:uuid:01a2cae1-66a9-7171-91f5-925459f19225","awaited":true,"last_event":27}');
INSERT INTO actiond.actions VALUES (11, '01a2cae1-66a9-7171-91f5-925459f19225', 'shop', 'SettleAction', NULL, NULL, NULL, 'blocked', 0, 1798700099.2450385, NULL, NULL, NULL, NULL, '{"seq":11,"id":"01a2cae1-66a9-7171-91f5-925459f19225","iri":"urn:uuid:01a2cae1-66a9-7171-91f5-925459f19225","queue":"SettleAction","digest":"73f7f74d3fb0fe76c232f968656801febb68a4a6bec678f0e157e2cd777aac5d","submitted_at":1798700099.241692,"phase":"blocked","ready_at":1798700099.2450385,"owner":"shop","has_state":true,"has_next":true,"dependencies":2,"blockers":2,"deferred_at":1798700099.2450385,"attempt":1,"started_at":1798700099.2432818,"progress":0,"progress_events":1,"last_event":29}');
INSERT INTO actiond.blob_uses VALUES (1, '37586c8b56dd66de3a19adbad09eafd2');
INSERT INTO actiond.blob_uses VALUES (1, '5b7189684c10214091c569f32abaaa07');
INSERT INTO actiond.blob_uses VALUES (10, 'fe35074230dff3fe607d158dbf99090e');
INSERT INTO actiond.blob_uses VALUES (14, 'ac0a288108be767c80f6d001c0b25bdc');
INSERT INTO actiond.blobs VALUES ('37586c8b56dd66de3a19adbad09eafd2', 'shop', 'quiet.txt', 'text/plain', 5, '2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824', NULL);
INSERT INTO actiond.blobs VALUES ('5b7189684c10214091c569f32abaaa07', 'shop', 'loud.txt', 'text/plain', 5, '3733cd977ff8eb18b987357e22ced99f46097f31ecb239e878ae63760e83e4d5', NULL);
INSERT INTO actiond.blobs VALUES ('fe35074230dff3fe607d158dbf99090e', 'shop', 'later.txt', 'text/plain', 5, '1d9283d848ea941ace1fe0d2378ef8b70056a0d4d1648b95a322d90163e78285', NULL);
INSERT INTO actiond.blobs VALUES ('ac0a288108be767c80f6d001c0b25bdc', 'shop', 'part.txt', 'text/plain', 11, '070fbb7e9f8a41e70d6b3b651c2a81ceba2e8ed7abf1c09c59003396348e51cc', NULL);
INSERT INTO actiond.blobs VALUES ('a9b6d5358b3425cac510e972006269fc', 'shop', 'unused.txt', 'text/plain', 6, 'febe1d741b49e5a9c31526728d8c5134a803adfc4c04c4f052673722ed85597e', 1798700099.2996032);
INSERT INTO actiond.counters VALUES (15, 33, 6, 0);
INSERT INTO actiond.counts VALUES ('ShoutAction', 'assigned', 0);
INSERT INTO actiond.counts VALUES ('ShoutAction', 'active', 0);
INSERT INTO actiond.counts VALUES ('ShoutAction', 'completed', 1);
INSERT INTO actiond.counts VALUES ('RefundAction', 'completed', 1);
INSERT INTO actiond.counts VALUES ('RefundAction', 'assigned', 0);
INSERT INTO actiond.counts VALUES ('RefundAction', 'failed', 1);
INSERT INTO actiond.counts VALUES ('RemindAction', 'assigned', 0);
INSERT INTO actiond.counts VALUES ('RemindAction', 'delayed', 1);
INSERT INTO actiond.counts VALUES ('RemindAction', 'active', 0);
INSERT INTO actiond.counts VALUES ('RefundAction', 'delayed', 1);
INSERT INTO actiond.counts VALUES ('RefundAction', 'canceled', 1);
INSERT INTO actiond.counts VALUES ('RefundAction', 'blocked', 1);
INSERT INTO actiond.counts VALUES ('ShoutAction', 'ready', 1);
INSERT INTO actiond.counts VALUES ('SettleAction', 'assigned', 0);
INSERT INTO actiond.counts VALUES ('RefundAction', 'ready', 4);
INSERT INTO actiond.counts VALUES ('SettleAction', 'blocked', 1);
INSERT INTO actiond.counts VALUES ('SettleAction', 'active', 0);
INSERT INTO actiond.counts VALUES ('ExportAction', 'assigned', 0);
INSERT INTO actiond.counts VALUES ('ExportAction', 'ready', 1);
INSERT INTO actiond.counts VALUES ('ExportAction', 'active', 0);
INSERT INTO actiond.definitions VALUES ('1ee7758dfd50dc81b5f48542180094a7f2980670fef82aab5d1a91aa34957bd4', 1);
INSERT INTO actiond.definitions VALUES ('c7278de65a6d68f960253bc92c0be31c5e69300fc45259b148d36754e02ea191', 2);
INSERT INTO actiond.definitions VALUES ('f9838c1ad1af8c741597da55ea508cd9429b83f6fe9b9278cbfb7d18f0430736', 3);
INSERT INTO actiond.definitions VALUES ('c187eb0fa899c6f4bc0285b8831bb4e1244ff869d09eb6b1ed0ed5c405c931fc', 4);
INSERT INTO actiond.definitions VALUES ('c00e41200f0f133ffb1d482c24c7748cf417bb90c7a0644e185d65c3f4e7fc42', 5);
INSERT INTO actiond.dependencies VALUES (9, 0, 7);
INSERT INTO actiond.dependencies VALUES (11, 0, 12);
INSERT INTO actiond.dependencies VALUES (11, 1, 13);
INSERT INTO actiond.documents VALUES (1, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-665f-793e-bd6e-338b40979124","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/37586c8b56dd66de3a19adbad09eafd2","name":"quiet.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"}}', NULL, NULL);
INSERT INTO actiond.documents VALUES (2, '{"@context":"https://schema.org","@id":"urn:refund:1","@type":"RefundAction","order":1,"name":"\u0000\u00e9"}', NULL, NULL);
INSERT INTO actiond.documents VALUES (3, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-667e-7f1f-be76-4f7ddad16f1c","@type":"RefundAction","order":0}', NULL, NULL);
INSERT INTO actiond.documents VALUES (4, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-6684-75b8-a53c-fcdd2e88b095","@type":"RefundAction","order":2}', NULL, NULL);
INSERT INTO actiond.documents VALUES (5, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-6687-7d07-96cd-76d5c07ac847","@type":"RefundAction","order":3}', NULL, NULL);
INSERT INTO actiond.documents VALUES (6, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8","@type":"RemindAction"}', '"reminded once"', NULL);
INSERT INTO actiond.documents VALUES (7, '{"@context":"https://schema.org","@id":"urn:refund:4","@type":"RefundAction","order":4,"amount":5}', NULL, NULL);
INSERT INTO actiond.documents VALUES (8, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-669d-7ddd-a740-a101a04de6bb","@type":"RefundAction","order":5,"amount":6,"coupon":"SPRING"}', NULL, NULL);
INSERT INTO actiond.documents VALUES (9, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-66a1-7afe-b067-543b36aa05ea","@type":"RefundAction","order":6}', NULL, NULL);
INSERT INTO actiond.documents VALUES (10, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-66a6-7dab-bb8a-626df8604a8e","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/fe35074230dff3fe607d158dbf99090e","name":"later.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"1d9283d848ea941ace1fe0d2378ef8b70056a0d4d1648b95a322d90163e78285"}}', NULL, NULL);
INSERT INTO actiond.documents VALUES (12, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-66ab-7724-a447-a67517d2fddc","@type":"RefundAction","order":7}', NULL, NULL);
INSERT INTO actiond.documents VALUES (13, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-66ab-7061-a912-6f562f8bd832","@type":"RefundAction","order":8}', NULL, NULL);
INSERT INTO actiond.documents VALUES (11, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-66a9-7171-91f5-925459f19225","@type":"SettleAction","orders":[7,8]}', '"refunding"', '["urn:uuid:01a2cae1-66ab-7724-a447-a67517d2fddc","urn:uuid:01a2cae1-66ab-7061-a912-6f562f8bd832"]');
INSERT INTO actiond.documents VALUES (14, '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-66b3-716c-95a5-2964e8496bdc","@type":"ExportAction"}', '{"page":3,"part":{"@type":"MediaObject","contentUrl":"/blobs/ac0a288108be767c80f6d001c0b25bdc","name":"part.txt","encodingFormat":"text/plain","contentSize":11,"sha256":"070fbb7e9f8a41e70d6b3b651c2a81ceba2e8ed7abf1c09c59003396348e51cc"}}', NULL);
INSERT INTO actiond.events VALUES (1, 1, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-665f-793e-bd6e-338b40979124","url":"/actions/01a2cae1-665f-793e-bd6e-338b40979124","eventsUrl":"/actions/01a2cae1-665f-793e-bd6e-338b40979124/events","queue":"ShoutAction","attempt":0,"submitTime":"2026-12-31T06:54:59.167Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (2, 1, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:59.176Z","execution":{"id":"01a2cae1-665f-793e-bd6e-338b40979124","url":"/actions/01a2cae1-665f-793e-bd6e-338b40979124","eventsUrl":"/actions/01a2cae1-665f-793e-bd6e-338b40979124/events","queue":"ShoutAction","attempt":1,"submitTime":"2026-12-31T06:54:59.167Z"}', NULL);
INSERT INTO actiond.events VALUES (3, 1, 'progress', '{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2cae1-6668-788d-bfc1-0187c027e477","about":"urn:uuid:01a2cae1-665f-793e-bd6e-338b40979124","description":"shouting","startDate":"2026-12-31T06:54:59.176Z"}', NULL);
INSERT INTO actiond.events VALUES (4, 1, 'progress', '{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2cae1-6668-788d-bfc1-0187c027e477","about":"urn:uuid:01a2cae1-665f-793e-bd6e-338b40979124","description":"shouting","startDate":"2026-12-31T06:54:59.176Z","progress":{"@type":"QuantitativeValue","value":50,"unitText":"%"}}', NULL);
INSERT INTO actiond.events VALUES (5, 1, 'output', '{"about":"urn:uuid:01a2cae1-665f-793e-bd6e-338b40979124","attempt":1,"chunks":["\u00e9"]}', NULL);
INSERT INTO actiond.events VALUES (6, 1, 'progress', '{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2cae1-6668-788d-bfc1-0187c027e477","about":"urn:uuid:01a2cae1-665f-793e-bd6e-338b40979124","description":"shouting","startDate":"2026-12-31T06:54:59.176Z","endDate":"2026-12-31T06:54:59.180Z","progress":{"@type":"QuantitativeValue","value":50,"unitText":"%"}}', NULL);
INSERT INTO actiond.events VALUES (7, 1, 'final', '"actionStatus":"CompletedActionStatus","startTime":"2026-12-31T06:54:59.176Z","endTime":"2026-12-31T06:54:59.188Z","execution":{"id":"01a2cae1-665f-793e-bd6e-338b40979124","url":"/actions/01a2cae1-665f-793e-bd6e-338b40979124","eventsUrl":"/actions/01a2cae1-665f-793e-bd6e-338b40979124/events","queue":"ShoutAction","attempt":1,"submitTime":"2026-12-31T06:54:59.167Z","progress":100}', '{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-665f-793e-bd6e-338b40979124","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/37586c8b56dd66de3a19adbad09eafd2","name":"quiet.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"},"result":{"@type":"MediaObject","contentUrl":"/blobs/5b7189684c10214091c569f32abaaa07","name":"loud.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"3733cd977ff8eb18b987357e22ced99f46097f31ecb239e878ae63760e83e4d5"}}');
INSERT INTO actiond.events VALUES (8, 2, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-6677-712e-ba44-1a668e543680","url":"/actions/01a2cae1-6677-712e-ba44-1a668e543680","eventsUrl":"/actions/01a2cae1-6677-712e-ba44-1a668e543680/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:59.192Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (9, 2, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:59.195Z","execution":{"id":"01a2cae1-6677-712e-ba44-1a668e543680","url":"/actions/01a2cae1-6677-712e-ba44-1a668e543680","eventsUrl":"/actions/01a2cae1-6677-712e-ba44-1a668e543680/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T06:54:59.192Z"}', NULL);
INSERT INTO actiond.events VALUES (10, 2, 'final', '"actionStatus":"CompletedActionStatus","startTime":"2026-12-31T06:54:59.195Z","endTime":"2026-12-31T06:54:59.195Z","execution":{"id":"01a2cae1-6677-712e-ba44-1a668e543680","url":"/actions/01a2cae1-6677-712e-ba44-1a668e543680","eventsUrl":"/actions/01a2cae1-6677-712e-ba44-1a668e543680/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T06:54:59.192Z","progress":100}', '{"@context":"https://schema.org","@id":"urn:refund:1","@type":"RefundAction","order":1,"name":"\u0000\u00e9","result":{"order":1,"amount":null}}');
INSERT INTO actiond.events VALUES (11, 3, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-667e-7f1f-be76-4f7ddad16f1c","url":"/actions/01a2cae1-667e-7f1f-be76-4f7ddad16f1c","eventsUrl":"/actions/01a2cae1-667e-7f1f-be76-4f7ddad16f1c/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:59.198Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (12, 3, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:59.202Z","execution":{"id":"01a2cae1-667e-7f1f-be76-4f7ddad16f1c","url":"/actions/01a2cae1-667e-7f1f-be76-4f7ddad16f1c","eventsUrl":"/actions/01a2cae1-667e-7f1f-be76-4f7ddad16f1c/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T06:54:59.198Z"}', NULL);
INSERT INTO actiond.events VALUES (13, 3, 'final', '"actionStatus":"FailedActionStatus","startTime":"2026-12-31T06:54:59.202Z","endTime":"2026-12-31T06:54:59.202Z","error":{"@type":"Error","name":"Abort","description":"there is no such order","stack":"Traceback (most recent call last):\n  File \"/tmp/tmpaqj47z5e/tasks.py\", line 20, in refund\n    raise Abort(\"there is no such order\")\nactiond.sdk.errors.Abort: there is no such order\n"},"execution":{"id":"01a2cae1-667e-7f1f-be76-4f7ddad16f1c","url":"/actions/01a2cae1-667e-7f1f-be76-4f7ddad16f1c","eventsUrl":"/actions/01a2cae1-667e-7f1f-be76-4f7ddad16f1c/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T06:54:59.198Z"}', NULL);
INSERT INTO actiond.events VALUES (14, 4, 'status', '"dispatch":{"notBefore":"2126-01-01T00:00:00Z"},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-6684-75b8-a53c-fcdd2e88b095","url":"/actions/01a2cae1-6684-75b8-a53c-fcdd2e88b095","eventsUrl":"/actions/01a2cae1-6684-75b8-a53c-fcdd2e88b095/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:59.204Z","waitingFor":"time","notBefore":"2126-01-01T00:00:00.000Z"}', NULL);
INSERT INTO actiond.events VALUES (15, 5, 'status', '"dispatch":{"notBefore":"2126-01-01T00:00:00Z","dedupKey":"three"},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-6687-7d07-96cd-76d5c07ac847","url":"/actions/01a2cae1-6687-7d07-96cd-76d5c07ac847","eventsUrl":"/actions/01a2cae1-6687-7d07-96cd-76d5c07ac847/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:59.207Z","waitingFor":"time","notBefore":"2126-01-01T00:00:00.000Z"}', NULL);
INSERT INTO actiond.events VALUES (16, 6, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8","url":"/actions/01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8","eventsUrl":"/actions/01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8/events","queue":"RemindAction","attempt":0,"submitTime":"2026-12-31T06:54:59.210Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (17, 6, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:59.213Z","execution":{"id":"01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8","url":"/actions/01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8","eventsUrl":"/actions/01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8/events","queue":"RemindAction","attempt":1,"submitTime":"2026-12-31T06:54:59.210Z"}', NULL);
INSERT INTO actiond.events VALUES (18, 6, 'status', '"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T06:54:59.213Z","execution":{"id":"01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8","url":"/actions/01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8","eventsUrl":"/actions/01a2cae1-668a-7c6a-b5c5-4c73a80ee8d8/events","queue":"RemindAction","attempt":1,"submitTime":"2026-12-31T06:54:59.210Z","waitingFor":"time","notBefore":"2126-12-07T06:54:59.214Z"}', NULL);
INSERT INTO actiond.events VALUES (19, 4, 'final', '"dispatch":{"notBefore":"2126-01-01T00:00:00Z"},"actionStatus":"CanceledActionStatus","endTime":"2026-12-31T06:54:59.218Z","execution":{"id":"01a2cae1-6684-75b8-a53c-fcdd2e88b095","url":"/actions/01a2cae1-6684-75b8-a53c-fcdd2e88b095","eventsUrl":"/actions/01a2cae1-6684-75b8-a53c-fcdd2e88b095/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:59.204Z","cancelRequested":true}', NULL);
INSERT INTO actiond.events VALUES (20, 7, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-669a-7a54-b00a-8c3e340d7c2f","url":"/actions/01a2cae1-669a-7a54-b00a-8c3e340d7c2f","eventsUrl":"/actions/01a2cae1-669a-7a54-b00a-8c3e340d7c2f/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:59.226Z","waitingFor":"resume"}', NULL);
INSERT INTO actiond.events VALUES (21, 8, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-669d-7ddd-a740-a101a04de6bb","url":"/actions/01a2cae1-669d-7ddd-a740-a101a04de6bb","eventsUrl":"/actions/01a2cae1-669d-7ddd-a740-a101a04de6bb/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:59.229Z","waitingFor":"resume"}', NULL);
INSERT INTO actiond.events VALUES (22, 9, 'status', '"dispatch":{"after":["urn:refund:4"]},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-66a1-7afe-b067-543b36aa05ea","url":"/actions/01a2cae1-66a1-7afe-b067-543b36aa05ea","eventsUrl":"/actions/01a2cae1-66a1-7afe-b067-543b36aa05ea/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:59.233Z","waitingFor":"actions"}', NULL);
INSERT INTO actiond.events VALUES (23, 10, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-66a6-7dab-bb8a-626df8604a8e","url":"/actions/01a2cae1-66a6-7dab-bb8a-626df8604a8e","eventsUrl":"/actions/01a2cae1-66a6-7dab-bb8a-626df8604a8e/events","queue":"ShoutAction","attempt":0,"submitTime":"2026-12-31T06:54:59.239Z","waitingFor":"resume"}', NULL);
INSERT INTO actiond.events VALUES (24, 11, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-66a9-7171-91f5-925459f19225","url":"/actions/01a2cae1-66a9-7171-91f5-925459f19225","eventsUrl":"/actions/01a2cae1-66a9-7171-91f5-925459f19225/events","queue":"SettleAction","attempt":0,"submitTime":"2026-12-31T06:54:59.241Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (25, 11, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:59.243Z","execution":{"id":"01a2cae1-66a9-7171-91f5-925459f19225","url":"/actions/01a2cae1-66a9-7171-91f5-925459f19225","eventsUrl":"/actions/01a2cae1-66a9-7171-91f5-925459f19225/events","queue":"SettleAction","attempt":1,"submitTime":"2026-12-31T06:54:59.241Z"}', NULL);
INSERT INTO actiond.events VALUES (26, 12, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-66ad-75ea-8b60-25121e75d755","url":"/actions/01a2cae1-66ad-75ea-8b60-25121e75d755","eventsUrl":"/actions/01a2cae1-66ad-75ea-8b60-25121e75d755/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:59.245Z","waitingFor":"resume","parent":"urn:uuid:01a2cae1-66a9-7171-91f5-925459f19225"}', NULL);
INSERT INTO actiond.events VALUES (27, 13, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-66ad-7980-becd-5cf6b22bfbe8","url":"/actions/01a2cae1-66ad-7980-becd-5cf6b22bfbe8","eventsUrl":"/actions/01a2cae1-66ad-7980-becd-5cf6b22bfbe8/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:59.245Z","waitingFor":"resume","parent":"urn:uuid:01a2cae1-66a9-7171-91f5-925459f19225"}', NULL);
INSERT INTO actiond.events VALUES (28, 11, 'status', '"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T06:54:59.243Z","execution":{"id":"01a2cae1-66a9-7171-91f5-925459f19225","url":"/actions/01a2cae1-66a9-7171-91f5-925459f19225","eventsUrl":"/actions/01a2cae1-66a9-7171-91f5-925459f19225/events","queue":"SettleAction","attempt":1,"submitTime":"2026-12-31T06:54:59.241Z","waitingFor":"actions","next":["urn:uuid:01a2cae1-66ab-7724-a447-a67517d2fddc","urn:uuid:01a2cae1-66ab-7061-a912-6f562f8bd832"]}', NULL);
INSERT INTO actiond.events VALUES (29, 11, 'progress', '{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2cae1-66a9-7171-91f5-925459f19225#after-attempt-1","about":"urn:uuid:01a2cae1-66a9-7171-91f5-925459f19225","description":"waiting for 2 actions","startDate":"2026-12-31T06:54:59.245Z","progress":{"@type":"QuantitativeValue","value":0,"unitText":"%"}}', NULL);
INSERT INTO actiond.events VALUES (30, 14, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-66b3-716c-95a5-2964e8496bdc","url":"/actions/01a2cae1-66b3-716c-95a5-2964e8496bdc","eventsUrl":"/actions/01a2cae1-66b3-716c-95a5-2964e8496bdc/events","queue":"ExportAction","attempt":0,"submitTime":"2026-12-31T06:54:59.251Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (31, 14, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:59.258Z","execution":{"id":"01a2cae1-66b3-716c-95a5-2964e8496bdc","url":"/actions/01a2cae1-66b3-716c-95a5-2964e8496bdc","eventsUrl":"/actions/01a2cae1-66b3-716c-95a5-2964e8496bdc/events","queue":"ExportAction","attempt":1,"submitTime":"2026-12-31T06:54:59.251Z"}', NULL);
INSERT INTO actiond.events VALUES (32, 14, 'progress', '{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2cae1-66c7-7a33-a173-cd16197fb979","about":"urn:uuid:01a2cae1-66b3-716c-95a5-2964e8496bdc","description":"saved","startDate":"2026-12-31T06:54:59.271Z","progress":{"@type":"QuantitativeValue","value":30,"unitText":"%"}}', NULL);
INSERT INTO actiond.events VALUES (33, 14, 'status', '"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T06:54:59.258Z","execution":{"id":"01a2cae1-66b3-716c-95a5-2964e8496bdc","url":"/actions/01a2cae1-66b3-716c-95a5-2964e8496bdc","eventsUrl":"/actions/01a2cae1-66b3-716c-95a5-2964e8496bdc/events","queue":"ExportAction","attempt":1,"submitTime":"2026-12-31T06:54:59.251Z","waitingFor":"resume"}', NULL);
INSERT INTO actiond.keys VALUES ('edd798fbf3c30ad7a4761122ad8893e62622ca8c09c0e60164e6d191e8ff664f', 'ops', 'operator', 1798700096.2589576, NULL);
INSERT INTO actiond.keys VALUES ('1ec894ba0e466a0798844114743fe14694618e678752f8dfda2ced70c29a7705', 'shop', 'client', 1798700096.7427344, NULL);
INSERT INTO actiond.keys VALUES ('212d3147d8a97692746a9c4aa2600e49b48e82661f9d139bb12508ae226b2478', 'other', 'client', 1798700097.2108078, NULL);
INSERT INTO actiond.keys VALUES ('312087cfb37836d0f023479e0acd3aba9fbe3ac01dc57746fd78fe8fc88cd2fb', 'revoked', 'client', 1798700097.6833963, 1798700098.1510978);
INSERT INTO actiond.leader VALUES (7, 'actiond broker 7746876b92b0c72e', '-infinity', 1);
INSERT INTO actiond.names VALUES ('urn:refund:1', 'shop', 2, '77c8374b0957954991f5e4b12ecd628c47750f6deb3de4e63eccbc39a7edc2e5');
INSERT INTO actiond.names VALUES ('urn:refund:4', 'shop', 7, '8d3e8377be79628fea550cc51a51e5820a7191edbb51d4fb56e132ce1c22e6b0');
INSERT INTO actiond.names VALUES ('urn:uuid:01a2cae1-66ab-7724-a447-a67517d2fddc', 'shop', 12, '001ce1b4d75cba5d814b50658dfe3db5640a15bf03e859bf95abd9140f0e0aa2');
INSERT INTO actiond.names VALUES ('urn:uuid:01a2cae1-66ab-7061-a912-6f562f8bd832', 'shop', 13, '3e265a542ec8f57ad6df6c7757702a83076ca38f3eb07ca5bbff230c298ecab5');
INSERT INTO actiond.queues VALUES ('RemindAction', '{"name":"RemindAction","template":"{\"@type\":\"RemindAction\"}","input_schema":"{\"properties\":{},\"type\":\"object\"}","result_schema":"{\"type\":\"string\"}","policy":{}}', 0, '[]');
INSERT INTO actiond.queues VALUES ('SettleAction', '{"name":"SettleAction","template":"{\"@type\":\"SettleAction\",\"orders-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":true,\"multipleValues\":true}}","input_schema":"{\"properties\":{\"orders\":{\"items\":{\"type\":\"integer\"},\"title\":\"Orders\",\"type\":\"array\"}},\"required\":[\"orders\"],\"type\":\"object\"}","result_schema":"{\"items\":{\"type\":\"integer\"},\"type\":\"array\"}","policy":{}}', 0, '[]');
INSERT INTO actiond.queues VALUES ('RefundAction', '{"name":"RefundAction","template":"{\"@type\":\"RefundAction\",\"order-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":true},\"amount-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":false}}","input_schema":"{\"properties\":{\"order\":{\"title\":\"Order\",\"type\":\"integer\"},\"amount\":{\"anyOf\":[{\"type\":\"integer\"},{\"type\":\"null\"}],\"default\":null,\"title\":\"Amount\"}},\"required\":[\"order\"],\"type\":\"object\"}","result_schema":"{\"additionalProperties\":{\"anyOf\":[{\"type\":\"integer\"},{\"type\":\"null\"}]},\"type\":\"object\"}","policy":{}}', 1, '[]');
INSERT INTO actiond.queues VALUES ('ShoutAction', '{"name":"ShoutAction","template":"{\"@type\":\"ShoutAction\",\"object-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":true}}","input_schema":"{\"properties\":{\"object\":{\"description\":\"A file: an upload, a data: URL, or a URL on an allowed host.\",\"properties\":{\"contentUrl\":{\"format\":\"content-url\",\"type\":\"string\"},\"name\":{\"type\":\"string\"},\"encodingFormat\":{\"type\":\"string\"}},\"required\":[\"contentUrl\"],\"title\":\"MediaObject\",\"type\":\"object\",\"x-actiond-file\":true}},\"required\":[\"object\"],\"type\":\"object\"}","result_schema":"{\"properties\":{\"@type\":{\"title\":\"@Type\",\"type\":\"string\"},\"contentUrl\":{\"title\":\"Contenturl\",\"type\":\"string\"},\"name\":{\"title\":\"Name\",\"type\":\"string\"},\"encodingFormat\":{\"title\":\"Encodingformat\",\"type\":\"string\"},\"contentSize\":{\"title\":\"Contentsize\",\"type\":\"integer\"},\"sha256\":{\"title\":\"Sha256\",\"type\":\"string\"}},\"required\":[\"@type\",\"contentUrl\"],\"title\":\"MediaObject\",\"type\":\"object\"}","policy":{}}', 1, '[]');
INSERT INTO actiond.queues VALUES ('ExportAction', '{"name":"ExportAction","template":"{\"@type\":\"ExportAction\",\"description\":\"Saves a checkpoint that names a file, and then runs until it is interrupted.\"}","input_schema":"{\"properties\":{},\"type\":\"object\"}","result_schema":"{\"additionalProperties\":{\"anyOf\":[{\"type\":\"integer\"},{\"type\":\"string\"}]},\"type\":\"object\"}","policy":{}}', 1, '[]');
INSERT INTO actiond.schedules VALUES ('rarely', '{"schedule":{"action":"{\"@type\":\"RefundAction\",\"order\":9}","every":3153600000.0},"handle":-15,"next_tick":4952300099.302865,"owner":"ops"}');
INSERT INTO actiond.token_secret VALUES ('2e3e82dcd5397ba0d6120205a8103623e45c59cee16cdc759b1a12148969a37b');
ALTER TABLE ONLY actiond.actions
    ADD CONSTRAINT actions_id_key UNIQUE (id);
ALTER TABLE ONLY actiond.actions
    ADD CONSTRAINT actions_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY actiond.blob_uses
    ADD CONSTRAINT blob_uses_pkey PRIMARY KEY (action, blob);
ALTER TABLE ONLY actiond.blobs
    ADD CONSTRAINT blobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY actiond.counts
    ADD CONSTRAINT counts_pkey PRIMARY KEY (queue, phase);
ALTER TABLE ONLY actiond.definitions
    ADD CONSTRAINT definitions_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY actiond.dependencies
    ADD CONSTRAINT dependencies_pkey PRIMARY KEY (action, "position");
ALTER TABLE ONLY actiond.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (action);
ALTER TABLE ONLY actiond.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY actiond.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY actiond.names
    ADD CONSTRAINT names_pkey PRIMARY KEY (iri, owner);
ALTER TABLE ONLY actiond.queues
    ADD CONSTRAINT queues_pkey PRIMARY KEY (name);
ALTER TABLE ONLY actiond.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (name);
CREATE INDEX actions_by_agent ON actiond.actions USING btree (agent, queue, phase, seq) WHERE (agent IS NOT NULL);
CREATE INDEX actions_by_dedup_key ON actiond.actions USING btree (queue, owner, dedup_key, seq) WHERE (dedup_key IS NOT NULL);
CREATE INDEX actions_by_limit_key ON actiond.actions USING btree (queue, owner, limit_key, phase, priority DESC, seq) WHERE (limit_key IS NOT NULL);
CREATE INDEX actions_by_owner ON actiond.actions USING btree (owner, queue, phase, seq) WHERE (owner <> ''::text);
CREATE INDEX actions_by_parent ON actiond.actions USING btree (parent, queue, phase, seq) WHERE (parent IS NOT NULL);
CREATE INDEX actions_by_phase ON actiond.actions USING btree (queue, phase, seq);
CREATE INDEX actions_by_type ON actiond.actions USING btree (type, queue, phase, seq) WHERE (type IS NOT NULL);
CREATE INDEX actions_delayed ON actiond.actions USING btree (ready_at) WHERE (phase = 'delayed'::text);
CREATE INDEX actions_ended ON actiond.actions USING btree (ended_at, seq) WHERE (ended_at IS NOT NULL);
CREATE INDEX actions_expiring ON actiond.actions USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX actions_to_claim ON actiond.actions USING btree (queue, priority DESC, seq) WHERE (phase = 'ready'::text);
CREATE INDEX blob_uses_by_blob ON actiond.blob_uses USING btree (blob);
CREATE INDEX blobs_unused ON actiond.blobs USING btree (unused_since) WHERE (unused_since IS NOT NULL);
CREATE INDEX dependencies_by_need ON actiond.dependencies USING btree (needs);
CREATE INDEX events_by_action ON actiond.events USING btree (action, id);
CREATE INDEX names_by_action ON actiond.names USING btree (action);
