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
INSERT INTO actiond.actions VALUES (1, '01a2caed-e198-7eac-8fd2-94114fd13ca7', 'shop', 'ShoutAction', NULL, NULL, NULL, 'completed', 0, 1798700917.1451583, NULL, NULL, NULL, 1798700917.1609206, '{"seq":1,"id":"01a2caed-e198-7eac-8fd2-94114fd13ca7","iri":"urn:uuid:01a2caed-e198-7eac-8fd2-94114fd13ca7","queue":"ShoutAction","digest":"fa508277892d1465e2929c1ae38c99131b7d792eccaec445198adfedbc4d1452","submitted_at":1798700917.1451583,"phase":"completed","ready_at":1798700917.1451583,"owner":"shop","has_handled":true,"attempt":1,"started_at":1798700917.1524956,"ended_at":1798700917.1609206,"progress":100,"progress_events":3,"output_size":10,"last_event":7}');
INSERT INTO actiond.actions VALUES (2, '01a2caed-e1ac-7949-848c-0e5f793473bb', 'shop', 'RefundAction', NULL, NULL, NULL, 'completed', 0, 1798700917.1646562, NULL, NULL, NULL, 1798700917.1676745, '{"seq":2,"id":"01a2caed-e1ac-7949-848c-0e5f793473bb","iri":"urn:refund:1","queue":"RefundAction","digest":"77c8374b0957954991f5e4b12ecd628c47750f6deb3de4e63eccbc39a7edc2e5","submitted_at":1798700917.1646562,"phase":"completed","ready_at":1798700917.1646562,"owner":"shop","has_handled":true,"attempt":1,"started_at":1798700917.1676745,"ended_at":1798700917.1676745,"progress":100,"last_event":10}');
INSERT INTO actiond.actions VALUES (3, '01a2caed-e1b6-7b07-a4f4-6d06311dd8ad', 'shop', 'PayAction', NULL, NULL, NULL, 'completed', 0, 1798700917.174468, NULL, NULL, NULL, 1798700917.1766367, '{"seq":3,"id":"01a2caed-e1b6-7b07-a4f4-6d06311dd8ad","iri":"urn:uuid:01a2caed-e1b6-7b07-a4f4-6d06311dd8ad","queue":"PayAction","digest":"1c4a0998da361ae18e74e82de4bab3aacbd2e258cfa13f4dfb627bf38bcdbaed","submitted_at":1798700917.174468,"phase":"completed","ready_at":1798700917.174468,"owner":"shop","has_handled":true,"attempt":1,"started_at":1798700917.1766367,"ended_at":1798700917.1766367,"progress":100,"last_event":13}');
INSERT INTO actiond.actions VALUES (4, '01a2caed-e1bb-7d09-a938-736ba0167d97', 'shop', 'RefundAction', NULL, NULL, NULL, 'failed', 0, 1798700917.180168, NULL, NULL, NULL, 1798700917.184182, '{"seq":4,"id":"01a2caed-e1bb-7d09-a938-736ba0167d97","iri":"urn:uuid:01a2caed-e1bb-7d09-a938-736ba0167d97","queue":"RefundAction","digest":"d7af3bcf661d047c6306e3508aa0f6640d8a949f4d5aded2f23fd56716b46ba6","submitted_at":1798700917.180168,"phase":"failed","ready_at":1798700917.180168,"owner":"shop","attempt":1,"failures":1,"started_at":1798700917.1818957,"ended_at":1798700917.184182,"error":"{\"@type\":\"Error\",\"name\":\"Abort\",\"description\":\"there is no such order\",\"stack\":\"Traceback (most recent call last):\\n  File \\\"/tmp/tmpr3ib6xl2/tasks.py\\\", line 22, in refund\\n    raise Abort(\\\"there is no such order\\\")\\nactiond.sdk.errors.Abort: there is no such order\\n\"}","last_event":16}');
INSERT INTO actiond.actions VALUES (6, '01a2caed-e1c5-7099-9446-000e02778df3', 'shop', 'RefundAction', NULL, NULL, NULL, 'delayed', 0, 4922899200, NULL, 'three', NULL, NULL, '{"seq":6,"id":"01a2caed-e1c5-7099-9446-000e02778df3","iri":"urn:uuid:01a2caed-e1c5-7099-9446-000e02778df3","queue":"RefundAction","digest":"4e365fe142d580dfc0d70139b61633baaebfd3f20c7cbeb3fb61bfe553cab846","submitted_at":1798700917.1900177,"phase":"delayed","ready_at":4922899200.0,"owner":"shop","dispatch":{"sent":"{\"notBefore\":\"2126-01-01T00:00:00Z\",\"dedupKey\":\"three\"}","not_before":4922899200.0,"dedup_key":"three"},"last_event":18}');
INSERT INTO actiond.actions VALUES (7, '01a2caed-e1c8-704e-bae3-4aed7490ca6b', 'shop', 'RemindAction', NULL, NULL, NULL, 'delayed', 0, 4952300917.195391, NULL, NULL, NULL, NULL, '{"seq":7,"id":"01a2caed-e1c8-704e-bae3-4aed7490ca6b","iri":"urn:uuid:01a2caed-e1c8-704e-bae3-4aed7490ca6b","queue":"RemindAction","digest":"a3b88fe26076517e2bcb5e5d1596b485792ee6b2bcc5f41bce494712929e380b","submitted_at":1798700917.192705,"phase":"delayed","ready_at":4952300917.195391,"owner":"shop","has_state":true,"attempt":1,"started_at":1798700917.1944125,"last_event":21}');
INSERT INTO actiond.actions VALUES (5, '01a2caed-e1c3-780a-953a-e2b80ec8441f', 'shop', 'RefundAction', NULL, NULL, NULL, 'canceled', 0, 4922899200, NULL, NULL, NULL, 1798700917.1989398, '{"seq":5,"id":"01a2caed-e1c3-780a-953a-e2b80ec8441f","iri":"urn:uuid:01a2caed-e1c3-780a-953a-e2b80ec8441f","queue":"RefundAction","digest":"a2b86d59ccd71e7e3ed44f0a139400e38774da6adee78853e3cae9f0f7a3c5f2","submitted_at":1798700917.1875,"phase":"canceled","ready_at":4922899200.0,"owner":"shop","dispatch":{"sent":"{\"notBefore\":\"2126-01-01T00:00:00Z\"}","not_before":4922899200.0},"ended_at":1798700917.1989398,"cancel_requested":true,"last_event":22}');
INSERT INTO actiond.actions VALUES (9, '01a2caed-e1db-7ddc-b1b6-b5f071f6385a', 'shop', 'PayAction', NULL, NULL, NULL, 'ready', 0, 1798700917.2115457, NULL, NULL, NULL, NULL, '{"seq":9,"id":"01a2caed-e1db-7ddc-b1b6-b5f071f6385a","iri":"urn:uuid:01a2caed-e1db-7ddc-b1b6-b5f071f6385a","queue":"PayAction","digest":"1c4a0998da361ae18e74e82de4bab3aacbd2e258cfa13f4dfb627bf38bcdbaed","submitted_at":1798700917.2115457,"phase":"ready","ready_at":1798700917.2115457,"owner":"shop","last_event":24}');
INSERT INTO actiond.actions VALUES (10, '01a2caed-e1dd-76b2-89ab-b291aeebfba0', 'shop', 'RefundAction', NULL, NULL, NULL, 'ready', 0, 1798700917.2136643, NULL, NULL, NULL, NULL, '{"seq":10,"id":"01a2caed-e1dd-76b2-89ab-b291aeebfba0","iri":"urn:uuid:01a2caed-e1dd-76b2-89ab-b291aeebfba0","queue":"RefundAction","digest":"71bb0913bfa5b07cabaf82cb3171aa116a720327052194b47329be61b0b26660","submitted_at":1798700917.2136643,"phase":"ready","ready_at":1798700917.2136643,"owner":"shop","last_event":25}');
INSERT INTO actiond.actions VALUES (11, '01a2caed-e1df-70f5-a64f-8f67b5b17c21', 'shop', 'RefundAction', NULL, NULL, NULL, 'blocked', 0, 1798700917.215664, NULL, NULL, NULL, NULL, '{"seq":11,"id":"01a2caed-e1df-70f5-a64f-8f67b5b17c21","iri":"urn:uuid:01a2caed-e1df-70f5-a64f-8f67b5b17c21","queue":"RefundAction","digest":"0ba50624c0918d050d4d1ca6f5fb4f3eefc96b898d594b22e62faa1a0e4c91b2","submitted_at":1798700917.215664,"phase":"blocked","ready_at":1798700917.215664,"owner":"shop","dispatch":{"sent":"{\"after\":[\"urn:refund:4\"]}","after":["urn:refund:4"]},"dependencies":1,"blockers":1,"last_event":26}');
INSERT INTO actiond.actions VALUES (8, '01a2caed-e1d8-7c31-841a-ec485bc08b31', 'shop', 'RefundAction', NULL, NULL, NULL, 'ready', 0, 1798700917.2089186, NULL, NULL, NULL, NULL, '{"seq":8,"id":"01a2caed-e1d8-7c31-841a-ec485bc08b31","iri":"urn:refund:4","queue":"RefundAction","digest":"8d3e8377be79628fea550cc51a51e5820a7191edbb51d4fb56e132ce1c22e6b0","submitted_at":1798700917.2089186,"phase":"ready","ready_at":1798700917.2089186,"owner":"shop","awaited":true,"last_event":23}');
INSERT INTO actiond.actions VALUES (12, '01a2caed-e1e4-7044-a04a-daaae57e9c5e', 'shop', 'ShoutAction', NULL, NULL, NULL, 'ready', 0, 1798700917.2213333, NULL, NULL, NULL, NULL, '{"seq":12,"id":"01a2caed-e1e4-7044-a04a-daaae57e9c5e","iri":"urn:uuid:01a2caed-e1e4-7044-a04a-daaae57e9c5e","queue":"ShoutAction","digest":"2142d2ecfce884c9a0f18b9ba39858743892327362c43453b34d937944ad7d26","submitted_at":1798700917.2213333,"phase":"ready","ready_at":1798700917.2213333,"owner":"shop","last_event":27}');
INSERT INTO actiond.actions VALUES (14, '01a2caed-e1ea-716c-a65a-443c20c21511', 'shop', 'RefundAction', NULL, NULL, 'urn:uuid:01a2caed-e1e7-72a6-94e6-341219233755', 'ready', 0, 1798700917.2266254, NULL, NULL, NULL, NULL, '{"seq":14,"id":"01a2caed-e1ea-716c-a65a-443c20c21511","iri":"urn:uuid:01a2caed-e1e9-7c7d-9675-8fe19390c5ab","queue":"RefundAction","digest":"001ce1b4d75cba5d814b50658dfe3db5640a15bf03e859bf95abd9140f0e0aa2","submitted_at":1798700917.2266254,"phase":"ready","ready_at":1798700917.2266254,"owner":"shop","parent":"urn:uuid:01a2caed-e1e7-72a6-94e6-341219233755","awaited":true,"last_event":30}');
INSERT INTO actiond.actions VALUES (15, '01a2caed-e1eb-7b46-8dde-c4e4c046e976', 'shop', 'RefundAction', NULL, NULL, 'urn:uuid:01a2caed-e1e7-72a6-94e6-341219233755', 'ready', 0, 1798700917.2266254, NULL, NULL, NULL, NULL, '{"seq":15,"id":"01a2caed-e1eb-7b46-8dde-c4e4c046e976","iri":"urn:uuid:01a2caed-e1e9-794d-b45c-da1c889495fe","queue":"RefundAction","digest":"3e265a542ec8f57ad6df6c7757702a83076ca38f3eb07ca5bbff230c298ecab5","submitted_at":1798700917.2266254,"phase":"ready","ready_at":1798700917.2266254,"owner":"shop","parent":"urn:uuid:01a2caed-e1e7-72a6-94e6-341219233755","awaited":true,"last_event":31}');
INSERT INTO actiond.actions VALUES (13, '01a2caed-e1e7-72a6-94e6-341219233755', 'shop', 'SettleAction', NULL, NULL, NULL, 'blocked', 0, 1798700917.2266254, NULL, NULL, NULL, NULL, '{"seq":13,"id":"01a2caed-e1e7-72a6-94e6-341219233755","iri":"urn:uuid:01a2caed-e1e7-72a6-94e6-341219233755","queue":"SettleAction","digest":"73f7f74d3fb0fe76c232f968656801febb68a4a6bec678f0e157e2cd777aac5d","submitted_at":1798700917.224017,"phase":"blocked","ready_at":1798700917.2266254,"owner":"shop","has_state":true,"has_next":true,"dependencies":2,"blockers":2,"deferred_at":1798700917.2266254,"attempt":1,"started_at":1798700917.225616,"progress":0,"progress_events":1,"last_event":33}');
INSERT INTO actiond.actions VALUES (16, '01a2caed-e1f1-7ec6-8761-858f0896d5e3', 'shop', 'ExportAction', NULL, NULL, NULL, 'ready', 0, 1798700917.2333505, NULL, NULL, NULL, NULL, '{"seq":16,"id":"01a2caed-e1f1-7ec6-8761-858f0896d5e3","iri":"urn:uuid:01a2caed-e1f1-7ec6-8761-858f0896d5e3","queue":"ExportAction","digest":"1e7d657c42a08fccbecd63ccc8b2819f92360c5809d64f61974913be43e5b849","submitted_at":1798700917.2333505,"phase":"ready","ready_at":1798700917.2333505,"owner":"shop","has_state":true,"attempt":1,"started_at":1798700917.2349367,"progress_events":1,"last_event":37}');
INSERT INTO actiond.blob_uses VALUES (1, 'cf77d5f3f3f87e2f0ec0f0afbb0fadba');
INSERT INTO actiond.blob_uses VALUES (1, '704c6c0bdac58755c6e37601613240a6');
INSERT INTO actiond.blob_uses VALUES (12, 'a22c946db3b36af02082479ee69db3fc');
INSERT INTO actiond.blob_uses VALUES (16, 'f68873e0fee8b7507e867145450ba463');
INSERT INTO actiond.blobs VALUES ('cf77d5f3f3f87e2f0ec0f0afbb0fadba', 'shop', 'quiet.txt', 'text/plain', 5, '2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824', NULL);
INSERT INTO actiond.blobs VALUES ('704c6c0bdac58755c6e37601613240a6', 'shop', 'loud.txt', 'text/plain', 5, '3733cd977ff8eb18b987357e22ced99f46097f31ecb239e878ae63760e83e4d5', NULL);
INSERT INTO actiond.blobs VALUES ('a22c946db3b36af02082479ee69db3fc', 'shop', 'later.txt', 'text/plain', 5, '1d9283d848ea941ace1fe0d2378ef8b70056a0d4d1648b95a322d90163e78285', NULL);
INSERT INTO actiond.blobs VALUES ('f68873e0fee8b7507e867145450ba463', 'shop', 'part.txt', 'text/plain', 11, '070fbb7e9f8a41e70d6b3b651c2a81ceba2e8ed7abf1c09c59003396348e51cc', NULL);
INSERT INTO actiond.blobs VALUES ('4b80a9845c9368cb7d236d97eb3522b1', 'shop', 'unused.txt', 'text/plain', 6, 'febe1d741b49e5a9c31526728d8c5134a803adfc4c04c4f052673722ed85597e', 1798700917.2701688);
INSERT INTO actiond.counters VALUES (17, 37, 7, 0);
INSERT INTO actiond.counts VALUES ('ShoutAction', 'assigned', 0);
INSERT INTO actiond.counts VALUES ('ShoutAction', 'active', 0);
INSERT INTO actiond.counts VALUES ('ShoutAction', 'completed', 1);
INSERT INTO actiond.counts VALUES ('RefundAction', 'completed', 1);
INSERT INTO actiond.counts VALUES ('PayAction', 'assigned', 0);
INSERT INTO actiond.counts VALUES ('PayAction', 'completed', 1);
INSERT INTO actiond.counts VALUES ('RefundAction', 'assigned', 0);
INSERT INTO actiond.counts VALUES ('RefundAction', 'active', 0);
INSERT INTO actiond.counts VALUES ('RefundAction', 'failed', 1);
INSERT INTO actiond.counts VALUES ('RemindAction', 'assigned', 0);
INSERT INTO actiond.counts VALUES ('RemindAction', 'delayed', 1);
INSERT INTO actiond.counts VALUES ('RemindAction', 'active', 0);
INSERT INTO actiond.counts VALUES ('RefundAction', 'delayed', 1);
INSERT INTO actiond.counts VALUES ('RefundAction', 'canceled', 1);
INSERT INTO actiond.counts VALUES ('PayAction', 'ready', 1);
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
INSERT INTO actiond.definitions VALUES ('f52d29d1e3790bfad3e92a7f030f0c17344157e8ad6ae3b08841a86dfcc87fc6', 6);
INSERT INTO actiond.dependencies VALUES (11, 0, 8);
INSERT INTO actiond.dependencies VALUES (13, 0, 14);
INSERT INTO actiond.dependencies VALUES (13, 1, 15);
INSERT INTO actiond.documents VALUES (1, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e198-7eac-8fd2-94114fd13ca7","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/cf77d5f3f3f87e2f0ec0f0afbb0fadba","name":"quiet.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"}}', NULL, NULL);
INSERT INTO actiond.documents VALUES (2, '{"@context":"https://schema.org","@id":"urn:refund:1","@type":"RefundAction","order":1,"name":"\u0000\u00e9"}', NULL, NULL);
INSERT INTO actiond.documents VALUES (3, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1b6-7b07-a4f4-6d06311dd8ad","@type":"PayAction","card":"4000-1234"}', NULL, NULL);
INSERT INTO actiond.documents VALUES (4, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1bb-7d09-a938-736ba0167d97","@type":"RefundAction","order":0}', NULL, NULL);
INSERT INTO actiond.documents VALUES (5, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1c3-780a-953a-e2b80ec8441f","@type":"RefundAction","order":2}', NULL, NULL);
INSERT INTO actiond.documents VALUES (6, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1c5-7099-9446-000e02778df3","@type":"RefundAction","order":3}', NULL, NULL);
INSERT INTO actiond.documents VALUES (7, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1c8-704e-bae3-4aed7490ca6b","@type":"RemindAction"}', '"reminded once"', NULL);
INSERT INTO actiond.documents VALUES (8, '{"@context":"https://schema.org","@id":"urn:refund:4","@type":"RefundAction","order":4,"amount":5}', NULL, NULL);
INSERT INTO actiond.documents VALUES (9, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1db-7ddc-b1b6-b5f071f6385a","@type":"PayAction","card":"4000-1234"}', NULL, NULL);
INSERT INTO actiond.documents VALUES (10, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1dd-76b2-89ab-b291aeebfba0","@type":"RefundAction","order":5,"amount":6,"coupon":"SPRING"}', NULL, NULL);
INSERT INTO actiond.documents VALUES (11, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1df-70f5-a64f-8f67b5b17c21","@type":"RefundAction","order":6}', NULL, NULL);
INSERT INTO actiond.documents VALUES (12, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1e4-7044-a04a-daaae57e9c5e","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/a22c946db3b36af02082479ee69db3fc","name":"later.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"1d9283d848ea941ace1fe0d2378ef8b70056a0d4d1648b95a322d90163e78285"}}', NULL, NULL);
INSERT INTO actiond.documents VALUES (14, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1e9-7c7d-9675-8fe19390c5ab","@type":"RefundAction","order":7}', NULL, NULL);
INSERT INTO actiond.documents VALUES (15, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1e9-794d-b45c-da1c889495fe","@type":"RefundAction","order":8}', NULL, NULL);
INSERT INTO actiond.documents VALUES (13, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1e7-72a6-94e6-341219233755","@type":"SettleAction","orders":[7,8]}', '"refunding"', '["urn:uuid:01a2caed-e1e9-7c7d-9675-8fe19390c5ab","urn:uuid:01a2caed-e1e9-794d-b45c-da1c889495fe"]');
INSERT INTO actiond.documents VALUES (16, '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1f1-7ec6-8761-858f0896d5e3","@type":"ExportAction"}', '{"page":3,"part":{"@type":"MediaObject","contentUrl":"/blobs/f68873e0fee8b7507e867145450ba463","name":"part.txt","encodingFormat":"text/plain","contentSize":11,"sha256":"070fbb7e9f8a41e70d6b3b651c2a81ceba2e8ed7abf1c09c59003396348e51cc"}}', NULL);
INSERT INTO actiond.events VALUES (1, 1, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e198-7eac-8fd2-94114fd13ca7","url":"/actions/01a2caed-e198-7eac-8fd2-94114fd13ca7","eventsUrl":"/actions/01a2caed-e198-7eac-8fd2-94114fd13ca7/events","queue":"ShoutAction","attempt":0,"submitTime":"2026-12-31T07:08:37.145Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (2, 1, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:37.152Z","execution":{"id":"01a2caed-e198-7eac-8fd2-94114fd13ca7","url":"/actions/01a2caed-e198-7eac-8fd2-94114fd13ca7","eventsUrl":"/actions/01a2caed-e198-7eac-8fd2-94114fd13ca7/events","queue":"ShoutAction","attempt":1,"submitTime":"2026-12-31T07:08:37.145Z"}', NULL);
INSERT INTO actiond.events VALUES (3, 1, 'progress', '{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2caed-e1a0-70e7-8ded-1fb6243fc8c1","about":"urn:uuid:01a2caed-e198-7eac-8fd2-94114fd13ca7","description":"shouting","startDate":"2026-12-31T07:08:37.152Z"}', NULL);
INSERT INTO actiond.events VALUES (4, 1, 'progress', '{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2caed-e1a0-70e7-8ded-1fb6243fc8c1","about":"urn:uuid:01a2caed-e198-7eac-8fd2-94114fd13ca7","description":"shouting","startDate":"2026-12-31T07:08:37.152Z","progress":{"@type":"QuantitativeValue","value":50,"unitText":"%"}}', NULL);
INSERT INTO actiond.events VALUES (5, 1, 'output', '{"about":"urn:uuid:01a2caed-e198-7eac-8fd2-94114fd13ca7","attempt":1,"chunks":["\u00e9"]}', NULL);
INSERT INTO actiond.events VALUES (6, 1, 'progress', '{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2caed-e1a0-70e7-8ded-1fb6243fc8c1","about":"urn:uuid:01a2caed-e198-7eac-8fd2-94114fd13ca7","description":"shouting","startDate":"2026-12-31T07:08:37.152Z","endDate":"2026-12-31T07:08:37.153Z","progress":{"@type":"QuantitativeValue","value":50,"unitText":"%"}}', NULL);
INSERT INTO actiond.events VALUES (7, 1, 'final', '"actionStatus":"CompletedActionStatus","startTime":"2026-12-31T07:08:37.152Z","endTime":"2026-12-31T07:08:37.160Z","execution":{"id":"01a2caed-e198-7eac-8fd2-94114fd13ca7","url":"/actions/01a2caed-e198-7eac-8fd2-94114fd13ca7","eventsUrl":"/actions/01a2caed-e198-7eac-8fd2-94114fd13ca7/events","queue":"ShoutAction","attempt":1,"submitTime":"2026-12-31T07:08:37.145Z","progress":100}', '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e198-7eac-8fd2-94114fd13ca7","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/cf77d5f3f3f87e2f0ec0f0afbb0fadba","name":"quiet.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"},"result":{"@type":"MediaObject","contentUrl":"/blobs/704c6c0bdac58755c6e37601613240a6","name":"loud.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"3733cd977ff8eb18b987357e22ced99f46097f31ecb239e878ae63760e83e4d5"}}');
INSERT INTO actiond.events VALUES (8, 2, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1ac-7949-848c-0e5f793473bb","url":"/actions/01a2caed-e1ac-7949-848c-0e5f793473bb","eventsUrl":"/actions/01a2caed-e1ac-7949-848c-0e5f793473bb/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:37.164Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (9, 2, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:37.167Z","execution":{"id":"01a2caed-e1ac-7949-848c-0e5f793473bb","url":"/actions/01a2caed-e1ac-7949-848c-0e5f793473bb","eventsUrl":"/actions/01a2caed-e1ac-7949-848c-0e5f793473bb/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T07:08:37.164Z"}', NULL);
INSERT INTO actiond.events VALUES (10, 2, 'final', '"actionStatus":"CompletedActionStatus","startTime":"2026-12-31T07:08:37.167Z","endTime":"2026-12-31T07:08:37.167Z","execution":{"id":"01a2caed-e1ac-7949-848c-0e5f793473bb","url":"/actions/01a2caed-e1ac-7949-848c-0e5f793473bb","eventsUrl":"/actions/01a2caed-e1ac-7949-848c-0e5f793473bb/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T07:08:37.164Z","progress":100}', '{"@context":"https://schema.org","@id":"urn:refund:1","@type":"RefundAction","order":1,"name":"\u0000\u00e9","result":{"order":1,"amount":null}}');
INSERT INTO actiond.events VALUES (11, 3, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1b6-7b07-a4f4-6d06311dd8ad","url":"/actions/01a2caed-e1b6-7b07-a4f4-6d06311dd8ad","eventsUrl":"/actions/01a2caed-e1b6-7b07-a4f4-6d06311dd8ad/events","queue":"PayAction","attempt":0,"submitTime":"2026-12-31T07:08:37.174Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (12, 3, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:37.176Z","execution":{"id":"01a2caed-e1b6-7b07-a4f4-6d06311dd8ad","url":"/actions/01a2caed-e1b6-7b07-a4f4-6d06311dd8ad","eventsUrl":"/actions/01a2caed-e1b6-7b07-a4f4-6d06311dd8ad/events","queue":"PayAction","attempt":1,"submitTime":"2026-12-31T07:08:37.174Z"}', NULL);
INSERT INTO actiond.events VALUES (13, 3, 'final', '"actionStatus":"CompletedActionStatus","startTime":"2026-12-31T07:08:37.176Z","endTime":"2026-12-31T07:08:37.176Z","execution":{"id":"01a2caed-e1b6-7b07-a4f4-6d06311dd8ad","url":"/actions/01a2caed-e1b6-7b07-a4f4-6d06311dd8ad","eventsUrl":"/actions/01a2caed-e1b6-7b07-a4f4-6d06311dd8ad/events","queue":"PayAction","attempt":1,"submitTime":"2026-12-31T07:08:37.174Z","progress":100}', '{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-e1b6-7b07-a4f4-6d06311dd8ad","@type":"PayAction","card":"4000-1234","result":"4321-0004"}');
INSERT INTO actiond.events VALUES (14, 4, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1bb-7d09-a938-736ba0167d97","url":"/actions/01a2caed-e1bb-7d09-a938-736ba0167d97","eventsUrl":"/actions/01a2caed-e1bb-7d09-a938-736ba0167d97/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:37.180Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (15, 4, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:37.181Z","execution":{"id":"01a2caed-e1bb-7d09-a938-736ba0167d97","url":"/actions/01a2caed-e1bb-7d09-a938-736ba0167d97","eventsUrl":"/actions/01a2caed-e1bb-7d09-a938-736ba0167d97/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T07:08:37.180Z"}', NULL);
INSERT INTO actiond.events VALUES (16, 4, 'final', '"actionStatus":"FailedActionStatus","startTime":"2026-12-31T07:08:37.181Z","endTime":"2026-12-31T07:08:37.184Z","error":{"@type":"Error","name":"Abort","description":"there is no such order","stack":"Traceback (most recent call last):\n  File \"/tmp/tmpr3ib6xl2/tasks.py\", line 22, in refund\n    raise Abort(\"there is no such order\")\nactiond.sdk.errors.Abort: there is no such order\n"},"execution":{"id":"01a2caed-e1bb-7d09-a938-736ba0167d97","url":"/actions/01a2caed-e1bb-7d09-a938-736ba0167d97","eventsUrl":"/actions/01a2caed-e1bb-7d09-a938-736ba0167d97/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T07:08:37.180Z"}', NULL);
INSERT INTO actiond.events VALUES (17, 5, 'status', '"dispatch":{"notBefore":"2126-01-01T00:00:00Z"},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1c3-780a-953a-e2b80ec8441f","url":"/actions/01a2caed-e1c3-780a-953a-e2b80ec8441f","eventsUrl":"/actions/01a2caed-e1c3-780a-953a-e2b80ec8441f/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:37.187Z","waitingFor":"time","notBefore":"2126-01-01T00:00:00.000Z"}', NULL);
INSERT INTO actiond.events VALUES (18, 6, 'status', '"dispatch":{"notBefore":"2126-01-01T00:00:00Z","dedupKey":"three"},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1c5-7099-9446-000e02778df3","url":"/actions/01a2caed-e1c5-7099-9446-000e02778df3","eventsUrl":"/actions/01a2caed-e1c5-7099-9446-000e02778df3/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:37.190Z","waitingFor":"time","notBefore":"2126-01-01T00:00:00.000Z"}', NULL);
INSERT INTO actiond.events VALUES (19, 7, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1c8-704e-bae3-4aed7490ca6b","url":"/actions/01a2caed-e1c8-704e-bae3-4aed7490ca6b","eventsUrl":"/actions/01a2caed-e1c8-704e-bae3-4aed7490ca6b/events","queue":"RemindAction","attempt":0,"submitTime":"2026-12-31T07:08:37.192Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (20, 7, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:37.194Z","execution":{"id":"01a2caed-e1c8-704e-bae3-4aed7490ca6b","url":"/actions/01a2caed-e1c8-704e-bae3-4aed7490ca6b","eventsUrl":"/actions/01a2caed-e1c8-704e-bae3-4aed7490ca6b/events","queue":"RemindAction","attempt":1,"submitTime":"2026-12-31T07:08:37.192Z"}', NULL);
INSERT INTO actiond.events VALUES (21, 7, 'status', '"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T07:08:37.194Z","execution":{"id":"01a2caed-e1c8-704e-bae3-4aed7490ca6b","url":"/actions/01a2caed-e1c8-704e-bae3-4aed7490ca6b","eventsUrl":"/actions/01a2caed-e1c8-704e-bae3-4aed7490ca6b/events","queue":"RemindAction","attempt":1,"submitTime":"2026-12-31T07:08:37.192Z","waitingFor":"time","notBefore":"2126-12-07T07:08:37.195Z"}', NULL);
INSERT INTO actiond.events VALUES (22, 5, 'final', '"dispatch":{"notBefore":"2126-01-01T00:00:00Z"},"actionStatus":"CanceledActionStatus","endTime":"2026-12-31T07:08:37.198Z","execution":{"id":"01a2caed-e1c3-780a-953a-e2b80ec8441f","url":"/actions/01a2caed-e1c3-780a-953a-e2b80ec8441f","eventsUrl":"/actions/01a2caed-e1c3-780a-953a-e2b80ec8441f/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:37.187Z","cancelRequested":true}', NULL);
INSERT INTO actiond.events VALUES (23, 8, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1d8-7c31-841a-ec485bc08b31","url":"/actions/01a2caed-e1d8-7c31-841a-ec485bc08b31","eventsUrl":"/actions/01a2caed-e1d8-7c31-841a-ec485bc08b31/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:37.208Z","waitingFor":"resume"}', NULL);
INSERT INTO actiond.events VALUES (24, 9, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1db-7ddc-b1b6-b5f071f6385a","url":"/actions/01a2caed-e1db-7ddc-b1b6-b5f071f6385a","eventsUrl":"/actions/01a2caed-e1db-7ddc-b1b6-b5f071f6385a/events","queue":"PayAction","attempt":0,"submitTime":"2026-12-31T07:08:37.211Z","waitingFor":"resume"}', NULL);
INSERT INTO actiond.events VALUES (25, 10, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1dd-76b2-89ab-b291aeebfba0","url":"/actions/01a2caed-e1dd-76b2-89ab-b291aeebfba0","eventsUrl":"/actions/01a2caed-e1dd-76b2-89ab-b291aeebfba0/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:37.213Z","waitingFor":"resume"}', NULL);
INSERT INTO actiond.events VALUES (26, 11, 'status', '"dispatch":{"after":["urn:refund:4"]},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1df-70f5-a64f-8f67b5b17c21","url":"/actions/01a2caed-e1df-70f5-a64f-8f67b5b17c21","eventsUrl":"/actions/01a2caed-e1df-70f5-a64f-8f67b5b17c21/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:37.215Z","waitingFor":"actions"}', NULL);
INSERT INTO actiond.events VALUES (27, 12, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1e4-7044-a04a-daaae57e9c5e","url":"/actions/01a2caed-e1e4-7044-a04a-daaae57e9c5e","eventsUrl":"/actions/01a2caed-e1e4-7044-a04a-daaae57e9c5e/events","queue":"ShoutAction","attempt":0,"submitTime":"2026-12-31T07:08:37.221Z","waitingFor":"resume"}', NULL);
INSERT INTO actiond.events VALUES (28, 13, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1e7-72a6-94e6-341219233755","url":"/actions/01a2caed-e1e7-72a6-94e6-341219233755","eventsUrl":"/actions/01a2caed-e1e7-72a6-94e6-341219233755/events","queue":"SettleAction","attempt":0,"submitTime":"2026-12-31T07:08:37.224Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (29, 13, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:37.225Z","execution":{"id":"01a2caed-e1e7-72a6-94e6-341219233755","url":"/actions/01a2caed-e1e7-72a6-94e6-341219233755","eventsUrl":"/actions/01a2caed-e1e7-72a6-94e6-341219233755/events","queue":"SettleAction","attempt":1,"submitTime":"2026-12-31T07:08:37.224Z"}', NULL);
INSERT INTO actiond.events VALUES (30, 14, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1ea-716c-a65a-443c20c21511","url":"/actions/01a2caed-e1ea-716c-a65a-443c20c21511","eventsUrl":"/actions/01a2caed-e1ea-716c-a65a-443c20c21511/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:37.226Z","waitingFor":"resume","parent":"urn:uuid:01a2caed-e1e7-72a6-94e6-341219233755"}', NULL);
INSERT INTO actiond.events VALUES (31, 15, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1eb-7b46-8dde-c4e4c046e976","url":"/actions/01a2caed-e1eb-7b46-8dde-c4e4c046e976","eventsUrl":"/actions/01a2caed-e1eb-7b46-8dde-c4e4c046e976/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:37.226Z","waitingFor":"resume","parent":"urn:uuid:01a2caed-e1e7-72a6-94e6-341219233755"}', NULL);
INSERT INTO actiond.events VALUES (32, 13, 'status', '"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T07:08:37.225Z","execution":{"id":"01a2caed-e1e7-72a6-94e6-341219233755","url":"/actions/01a2caed-e1e7-72a6-94e6-341219233755","eventsUrl":"/actions/01a2caed-e1e7-72a6-94e6-341219233755/events","queue":"SettleAction","attempt":1,"submitTime":"2026-12-31T07:08:37.224Z","waitingFor":"actions","next":["urn:uuid:01a2caed-e1e9-7c7d-9675-8fe19390c5ab","urn:uuid:01a2caed-e1e9-794d-b45c-da1c889495fe"]}', NULL);
INSERT INTO actiond.events VALUES (33, 13, 'progress', '{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2caed-e1e7-72a6-94e6-341219233755#after-attempt-1","about":"urn:uuid:01a2caed-e1e7-72a6-94e6-341219233755","description":"waiting for 2 actions","startDate":"2026-12-31T07:08:37.226Z","progress":{"@type":"QuantitativeValue","value":0,"unitText":"%"}}', NULL);
INSERT INTO actiond.events VALUES (34, 16, 'status', '"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-e1f1-7ec6-8761-858f0896d5e3","url":"/actions/01a2caed-e1f1-7ec6-8761-858f0896d5e3","eventsUrl":"/actions/01a2caed-e1f1-7ec6-8761-858f0896d5e3/events","queue":"ExportAction","attempt":0,"submitTime":"2026-12-31T07:08:37.233Z","waitingFor":"worker"}', NULL);
INSERT INTO actiond.events VALUES (35, 16, 'status', '"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:37.234Z","execution":{"id":"01a2caed-e1f1-7ec6-8761-858f0896d5e3","url":"/actions/01a2caed-e1f1-7ec6-8761-858f0896d5e3","eventsUrl":"/actions/01a2caed-e1f1-7ec6-8761-858f0896d5e3/events","queue":"ExportAction","attempt":1,"submitTime":"2026-12-31T07:08:37.233Z"}', NULL);
INSERT INTO actiond.events VALUES (36, 16, 'progress', '{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2caed-e1fb-7f62-9030-08ac7eafd070","about":"urn:uuid:01a2caed-e1f1-7ec6-8761-858f0896d5e3","description":"saved","startDate":"2026-12-31T07:08:37.243Z","progress":{"@type":"QuantitativeValue","value":30,"unitText":"%"}}', NULL);
INSERT INTO actiond.events VALUES (37, 16, 'status', '"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T07:08:37.234Z","execution":{"id":"01a2caed-e1f1-7ec6-8761-858f0896d5e3","url":"/actions/01a2caed-e1f1-7ec6-8761-858f0896d5e3","eventsUrl":"/actions/01a2caed-e1f1-7ec6-8761-858f0896d5e3/events","queue":"ExportAction","attempt":1,"submitTime":"2026-12-31T07:08:37.233Z","waitingFor":"resume"}', NULL);
INSERT INTO actiond.keys VALUES ('b259693d2e8e25eae287413fd50ad746ead80c1f0a3e8b6097680d148a8da045', 'ops', 'operator', 1798700914.4201057, NULL);
INSERT INTO actiond.keys VALUES ('98325f845b2cd38313c397a59dd84b841200e801b753aa94f977d583077aaad9', 'shop', 'client', 1798700914.886261, NULL);
INSERT INTO actiond.keys VALUES ('a59b50318137fab8625cda81e80036229171ef9fcf51695703f57b4cbd031263', 'other', 'client', 1798700915.3550527, NULL);
INSERT INTO actiond.keys VALUES ('ff119696ea9d40bd93be0f02ab98fa98554144ecd970be931181c2c448f159f3', 'revoked', 'client', 1798700915.8354876, 1798700916.3058004);
INSERT INTO actiond.leader VALUES (7, 'actiond broker 3e97452def0549e2', '-infinity', 1);
INSERT INTO actiond.names VALUES ('urn:refund:1', 'shop', 2, '77c8374b0957954991f5e4b12ecd628c47750f6deb3de4e63eccbc39a7edc2e5');
INSERT INTO actiond.names VALUES ('urn:refund:4', 'shop', 8, '8d3e8377be79628fea550cc51a51e5820a7191edbb51d4fb56e132ce1c22e6b0');
INSERT INTO actiond.names VALUES ('urn:uuid:01a2caed-e1e9-7c7d-9675-8fe19390c5ab', 'shop', 14, '001ce1b4d75cba5d814b50658dfe3db5640a15bf03e859bf95abd9140f0e0aa2');
INSERT INTO actiond.names VALUES ('urn:uuid:01a2caed-e1e9-794d-b45c-da1c889495fe', 'shop', 15, '3e265a542ec8f57ad6df6c7757702a83076ca38f3eb07ca5bbff230c298ecab5');
INSERT INTO actiond.queues VALUES ('RemindAction', '{"name":"RemindAction","template":"{\"@type\":\"RemindAction\"}","input_schema":"{\"properties\":{},\"type\":\"object\"}","result_schema":"{\"type\":\"string\"}","policy":{}}', 0, '[]');
INSERT INTO actiond.queues VALUES ('SettleAction', '{"name":"SettleAction","template":"{\"@type\":\"SettleAction\",\"orders-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":true,\"multipleValues\":true}}","input_schema":"{\"properties\":{\"orders\":{\"items\":{\"type\":\"integer\"},\"title\":\"Orders\",\"type\":\"array\"}},\"required\":[\"orders\"],\"type\":\"object\"}","result_schema":"{\"items\":{\"type\":\"integer\"},\"type\":\"array\"}","policy":{}}', 0, '[]');
INSERT INTO actiond.queues VALUES ('RefundAction', '{"name":"RefundAction","template":"{\"@type\":\"RefundAction\",\"order-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":true},\"amount-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":false}}","input_schema":"{\"properties\":{\"order\":{\"title\":\"Order\",\"type\":\"integer\"},\"amount\":{\"anyOf\":[{\"type\":\"integer\"},{\"type\":\"null\"}],\"default\":null,\"title\":\"Amount\"}},\"required\":[\"order\"],\"type\":\"object\"}","result_schema":"{\"additionalProperties\":{\"anyOf\":[{\"type\":\"integer\"},{\"type\":\"null\"}]},\"type\":\"object\"}","policy":{}}', 1, '[]');
INSERT INTO actiond.queues VALUES ('ShoutAction', '{"name":"ShoutAction","template":"{\"@type\":\"ShoutAction\",\"object-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":true}}","input_schema":"{\"properties\":{\"object\":{\"description\":\"A file: an upload, a data: URL, or a URL on an allowed host.\",\"properties\":{\"contentUrl\":{\"format\":\"content-url\",\"type\":\"string\"},\"name\":{\"type\":\"string\"},\"encodingFormat\":{\"type\":\"string\"}},\"required\":[\"contentUrl\"],\"title\":\"MediaObject\",\"type\":\"object\",\"x-actiond-file\":true}},\"required\":[\"object\"],\"type\":\"object\"}","result_schema":"{\"properties\":{\"@type\":{\"title\":\"@Type\",\"type\":\"string\"},\"contentUrl\":{\"title\":\"Contenturl\",\"type\":\"string\"},\"name\":{\"title\":\"Name\",\"type\":\"string\"},\"encodingFormat\":{\"title\":\"Encodingformat\",\"type\":\"string\"},\"contentSize\":{\"title\":\"Contentsize\",\"type\":\"integer\"},\"sha256\":{\"title\":\"Sha256\",\"type\":\"string\"}},\"required\":[\"@type\",\"contentUrl\"],\"title\":\"MediaObject\",\"type\":\"object\"}","policy":{}}', 1, '[]');
INSERT INTO actiond.queues VALUES ('PayAction', '{"name":"PayAction","template":"{\"@type\":\"PayAction\",\"card-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":true}}","input_schema":"{\"properties\":{\"card\":{\"format\":\"password\",\"title\":\"Card\",\"type\":\"string\",\"writeOnly\":true}},\"required\":[\"card\"],\"type\":\"object\"}","result_schema":"{\"type\":\"string\"}","policy":{}}', 1, '[]');
INSERT INTO actiond.queues VALUES ('ExportAction', '{"name":"ExportAction","template":"{\"@type\":\"ExportAction\",\"description\":\"Saves a checkpoint that names a file, and then runs until it is interrupted.\"}","input_schema":"{\"properties\":{},\"type\":\"object\"}","result_schema":"{\"additionalProperties\":{\"anyOf\":[{\"type\":\"integer\"},{\"type\":\"string\"}]},\"type\":\"object\"}","policy":{}}', 1, '[]');
INSERT INTO actiond.schedules VALUES ('rarely', '{"schedule":{"action":"{\"@type\":\"PayAction\",\"card\":\"4000-1234\"}","every":3153600000.0},"handle":-17,"next_tick":4952300917.273491,"owner":"ops"}');
INSERT INTO actiond.token_secret VALUES ('0cde67457b3690860fb990553b16244c362ad08e8bcd7a0490d4955e48dea7e6');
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
