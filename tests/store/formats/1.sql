BEGIN TRANSACTION;
CREATE TABLE actions (
    seq INTEGER PRIMARY KEY, -- the order of acceptance
    id TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    queue TEXT NOT NULL,
    type TEXT, -- only where it is not the queue's name
    agent TEXT,
    parent TEXT,
    phase TEXT NOT NULL,
    priority INTEGER NOT NULL,
    ready_at REAL NOT NULL,
    expires_at REAL, -- only until it starts
    dedup_key TEXT, -- only while it holds the key
    limit_key TEXT, -- only until it ends
    ended_at REAL,
    record TEXT NOT NULL,
    CHECK (
        (ended_at IS NOT NULL) = (phase = 'completed' OR phase = 'failed' OR phase = 'canceled')
    )
);
INSERT INTO "actions" VALUES(2,'01a2c9cc-63bb-7ef9-abdc-77a88cd90de0','','JobAction',NULL,NULL,NULL,'completed',0,1800000000.0,NULL,NULL,NULL,1800000000.0,'{"seq":2,"id":"01a2c9cc-63bb-7ef9-abdc-77a88cd90de0","iri":"urn:done","queue":"JobAction","digest":"c8cfe16e59f18ed211c907c7e7afb6ff9bd6964b19a612676d5853512a8d31eb","submitted_at":1800000000.0,"phase":"completed","ready_at":1800000000.0,"has_handled":true,"attempt":1,"started_at":1800000000.0,"ended_at":1800000000.0,"progress":100,"progress_events":1,"output_size":5,"last_event":5}');
INSERT INTO "actions" VALUES(3,'01a2c9cc-63bd-70b0-af78-a2afabed4a3f','','JobAction',NULL,NULL,NULL,'failed',0,1800000000.0,NULL,NULL,NULL,1800000000.0,'{"seq":3,"id":"01a2c9cc-63bd-70b0-af78-a2afabed4a3f","iri":"urn:uuid:01a2c9cc-63bd-70b0-af78-a2afabed4a3f","queue":"JobAction","digest":"47bae2a583d47bb966ae66c3139d1600cf72d48493b86fd915cfadc838cb342a","submitted_at":1800000000.0,"phase":"failed","ready_at":1800000000.0,"attempt":1,"failures":1,"started_at":1800000000.0,"ended_at":1800000000.0,"error":"{\"@type\":\"Error\",\"name\":\"Oops\",\"description\":\"it broke\"}","last_event":8}');
INSERT INTO "actions" VALUES(4,'01a2c9cc-63be-7684-b04d-c63488455fae','','JobAction',NULL,'urn:ada',NULL,'delayed',0,1.80000000115004706383e+09,NULL,NULL,NULL,NULL,'{"seq":4,"id":"01a2c9cc-63be-7684-b04d-c63488455fae","iri":"urn:uuid:01a2c9cc-63be-7684-b04d-c63488455fae","queue":"JobAction","digest":"1a50696c2c811deed6d86c716e97a3f1924c601091d6ee61e2b99a86f9bff979","submitted_at":1800000000.0,"phase":"delayed","ready_at":1800000001.150047,"agent":"urn:ada","delayed_for":"retry","attempt":1,"failures":1,"started_at":1800000000.0,"error":"{\"@type\":\"Error\",\"name\":\"Oops\",\"description\":\"it broke\"}","last_event":11}');
INSERT INTO "actions" VALUES(5,'01a2c9cc-63be-73ae-a961-c5bfc44c3310','','JobAction',NULL,NULL,NULL,'blocked',0,1800000000.0,NULL,NULL,NULL,NULL,'{"seq":5,"id":"01a2c9cc-63be-73ae-a961-c5bfc44c3310","iri":"urn:uuid:01a2c9cc-63be-73ae-a961-c5bfc44c3310","queue":"JobAction","digest":"b3b784e98035811c362367aa0d14c89c9c62d31c91cabd943e08816b19630898","submitted_at":1800000000.0,"phase":"blocked","ready_at":1800000000.0,"has_state":true,"has_next":true,"dependencies":1,"blockers":1,"deferred_at":1800000000.0,"attempt":1,"started_at":1800000000.0,"progress":0,"progress_events":1,"last_event":16}');
INSERT INTO "actions" VALUES(6,'01a2c9cc-63bf-73af-83d8-268ce7d8e904','','JobAction',NULL,NULL,'urn:uuid:01a2c9cc-63be-73ae-a961-c5bfc44c3310','active',0,1800000000.0,NULL,NULL,'k',NULL,'{"seq":6,"id":"01a2c9cc-63bf-73af-83d8-268ce7d8e904","iri":"urn:child","queue":"JobAction","digest":"b619975ca2916dc15067f574b39d3fc6fc311245b5aa9a8ef770eab73da162a7","submitted_at":1800000000.0,"phase":"active","ready_at":1800000000.0,"parent":"urn:uuid:01a2c9cc-63be-73ae-a961-c5bfc44c3310","dispatch":{"sent":"{\"key\":\"k\"}","key":"k"},"key":"k","awaited":true,"attempt":1,"holder":{"token":5,"pool":"01a2c9cc-63b8-7bd9-acd1-1306391895fd","worker":"01a2c9cc-63ba-7ebe-9476-0753513c0ae4","since":1800000000.0,"concurrency":1,"reported":11},"started_at":1800000000.0,"last_event":17}');
INSERT INTO "actions" VALUES(7,'01a2c9cc-63c0-77ee-90b7-5fcef5582423','','JobAction',NULL,NULL,NULL,'parked',2,1800000000.0,NULL,NULL,'k',NULL,'{"seq":7,"id":"01a2c9cc-63c0-77ee-90b7-5fcef5582423","iri":"urn:uuid:01a2c9cc-63c0-77ee-90b7-5fcef5582423","queue":"JobAction","digest":"87156ccf433b82b85cab2533bdfdcfdbdf0aa06ef08bf77e6653e720fdbeb798","submitted_at":1800000000.0,"phase":"parked","ready_at":1800000000.0,"dispatch":{"sent":"{\"key\":\"k\",\"priority\":2}","priority":2,"key":"k"},"key":"k","awaited":true,"last_event":18}');
INSERT INTO "actions" VALUES(8,'01a2c9cc-63c1-7d40-8e8d-415e6ffbf7a7','','JobAction',NULL,NULL,NULL,'blocked',0,1800000000.0,NULL,NULL,NULL,NULL,'{"seq":8,"id":"01a2c9cc-63c1-7d40-8e8d-415e6ffbf7a7","iri":"urn:uuid:01a2c9cc-63c1-7d40-8e8d-415e6ffbf7a7","queue":"JobAction","digest":"e09dadeeef8a880375fdcd85be503dfacc8380c80f5158f4867242092c7e0f8d","submitted_at":1800000000.0,"phase":"blocked","ready_at":1800000000.0,"dispatch":{"sent":"{\"after\":[\"urn:uuid:01a2c9cc-63c0-77ee-90b7-5fcef5582423\"]}","after":["urn:uuid:01a2c9cc-63c0-77ee-90b7-5fcef5582423"]},"dependencies":1,"blockers":1,"last_event":19}');
INSERT INTO "actions" VALUES(9,'01a2c9cc-63c1-7194-b81c-205e52a03851','','JobAction',NULL,NULL,NULL,'delayed',0,1800000060.0,NULL,'d',NULL,NULL,'{"seq":9,"id":"01a2c9cc-63c1-7194-b81c-205e52a03851","iri":"urn:uuid:01a2c9cc-63c1-7194-b81c-205e52a03851","queue":"JobAction","digest":"28423fbbc2ce6206fe3503bfba5a9701cdbbe5c2118a7b7ef85d6e494766fe01","submitted_at":1800000000.0,"phase":"delayed","ready_at":1800000060.0,"dispatch":{"sent":"{\"delay\":60,\"dedupKey\":\"d\"}","delay":60.0,"dedup_key":"d"},"last_event":20}');
INSERT INTO "actions" VALUES(10,'01a2c9cc-63c1-7b11-a866-aafe9b2fbde6','','JobAction',NULL,NULL,NULL,'canceled',0,1800000005.0,NULL,NULL,NULL,1800000000.0,'{"seq":10,"id":"01a2c9cc-63c1-7b11-a866-aafe9b2fbde6","iri":"urn:uuid:01a2c9cc-63c1-7b11-a866-aafe9b2fbde6","queue":"JobAction","digest":"2f357cb7f02b1fc5adcbe837838e3bb371fdeff555a37c2c13eee993cff7e49d","submitted_at":1800000000.0,"phase":"canceled","ready_at":1800000005.0,"dispatch":{"sent":"{\"delay\":5}","delay":5.0},"ended_at":1800000000.0,"cancel_requested":true,"last_event":22}');
CREATE TABLE blob_uses (
    action INTEGER NOT NULL,
    blob TEXT NOT NULL,
    PRIMARY KEY (action, blob)
);
INSERT INTO "blob_uses" VALUES(3,'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa');
CREATE TABLE blobs (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    encoding_format TEXT NOT NULL,
    size INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    unused_since REAL -- only while no action names it
);
INSERT INTO "blobs" VALUES('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa','','notes.txt','text/plain',1,'00',NULL);
CREATE TABLE counters (
    last_seq INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    last_token INTEGER NOT NULL,
    forgotten_event INTEGER NOT NULL -- retention has removed events up to this id
);
INSERT INTO "counters" VALUES(10,22,5,0);
CREATE TABLE counts (
    queue TEXT NOT NULL,
    phase TEXT NOT NULL,
    actions INTEGER NOT NULL CHECK (actions >= 0),
    PRIMARY KEY (queue, phase)
);
INSERT INTO "counts" VALUES('JobAction','assigned',0);
INSERT INTO "counts" VALUES('JobAction','ready',0);
INSERT INTO "counts" VALUES('JobAction','active',1);
INSERT INTO "counts" VALUES('JobAction','completed',1);
INSERT INTO "counts" VALUES('JobAction','failed',1);
INSERT INTO "counts" VALUES('JobAction','delayed',2);
INSERT INTO "counts" VALUES('JobAction','blocked',2);
INSERT INTO "counts" VALUES('JobAction','parked',1);
INSERT INTO "counts" VALUES('JobAction','canceled',1);
CREATE TABLE definitions (
    digest TEXT PRIMARY KEY,
    rank INTEGER NOT NULL
);
INSERT INTO "definitions" VALUES('db24b4dfc0d9f7e29fc3291cf11eea9ff49a2b8ab8c0eda33e5d68d45238d418',1);
CREATE TABLE dependencies (
    action INTEGER NOT NULL,
    position INTEGER NOT NULL,
    needs INTEGER NOT NULL,
    PRIMARY KEY (action, position)
);
INSERT INTO "dependencies" VALUES(5,0,6);
INSERT INTO "dependencies" VALUES(8,0,7);
CREATE TABLE documents (
    action INTEGER PRIMARY KEY,
    body TEXT NOT NULL,
    state TEXT,
    next TEXT
);
INSERT INTO "documents" VALUES(2,'{"@context":"https://schema.org","@id":"urn:done","@type":"JobAction","note":"\u0000\u00e9"}',NULL,NULL);
INSERT INTO "documents" VALUES(3,'{"@context":"https://schema.org","@id":"urn:uuid:01a2c9cc-63bd-70b0-af78-a2afabed4a3f","@type":"JobAction","object":{"@type":"MediaObject","contentUrl":"/blobs/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa","name":"notes.txt","encodingFormat":"text/plain","contentSize":1,"sha256":"00"}}',NULL,NULL);
INSERT INTO "documents" VALUES(4,'{"@context":"https://schema.org","@id":"urn:uuid:01a2c9cc-63be-7684-b04d-c63488455fae","@type":"JobAction","agent":"urn:ada"}',NULL,NULL);
INSERT INTO "documents" VALUES(5,'{"@context":"https://schema.org","@id":"urn:uuid:01a2c9cc-63be-73ae-a961-c5bfc44c3310","@type":"JobAction"}','{"page":3}','["urn:child"]');
INSERT INTO "documents" VALUES(6,'{"@context":"https://schema.org","@id":"urn:child","@type":"JobAction"}',NULL,NULL);
INSERT INTO "documents" VALUES(7,'{"@context":"https://schema.org","@id":"urn:uuid:01a2c9cc-63c0-77ee-90b7-5fcef5582423","@type":"JobAction"}',NULL,NULL);
INSERT INTO "documents" VALUES(8,'{"@context":"https://schema.org","@id":"urn:uuid:01a2c9cc-63c1-7d40-8e8d-415e6ffbf7a7","@type":"JobAction"}',NULL,NULL);
INSERT INTO "documents" VALUES(9,'{"@context":"https://schema.org","@id":"urn:uuid:01a2c9cc-63c1-7194-b81c-205e52a03851","@type":"JobAction"}',NULL,NULL);
INSERT INTO "documents" VALUES(10,'{"@context":"https://schema.org","@id":"urn:uuid:01a2c9cc-63c1-7b11-a866-aafe9b2fbde6","@type":"JobAction"}',NULL,NULL);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL,
    kind TEXT NOT NULL, -- status, final, progress or output
    data TEXT NOT NULL,
    body TEXT, -- the handled action
    CHECK (body IS NULL OR kind = 'final')
);
INSERT INTO "events" VALUES(1,2,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2c9cc-63bb-7ef9-abdc-77a88cd90de0","url":"/actions/01a2c9cc-63bb-7ef9-abdc-77a88cd90de0","eventsUrl":"/actions/01a2c9cc-63bb-7ef9-abdc-77a88cd90de0/events","queue":"JobAction","attempt":0,"submitTime":"2027-01-15T08:00:00.000Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(2,2,'status','"actionStatus":"ActiveActionStatus","startTime":"2027-01-15T08:00:00.000Z","execution":{"id":"01a2c9cc-63bb-7ef9-abdc-77a88cd90de0","url":"/actions/01a2c9cc-63bb-7ef9-abdc-77a88cd90de0","eventsUrl":"/actions/01a2c9cc-63bb-7ef9-abdc-77a88cd90de0/events","queue":"JobAction","attempt":1,"submitTime":"2027-01-15T08:00:00.000Z"}',NULL);
INSERT INTO "events" VALUES(3,2,'progress','{"description":"half"}',NULL);
INSERT INTO "events" VALUES(4,2,'output','{"about":"urn:done","attempt":1,"chunks":["a"]}',NULL);
INSERT INTO "events" VALUES(5,2,'final','"actionStatus":"CompletedActionStatus","startTime":"2027-01-15T08:00:00.000Z","endTime":"2027-01-15T08:00:00.000Z","execution":{"id":"01a2c9cc-63bb-7ef9-abdc-77a88cd90de0","url":"/actions/01a2c9cc-63bb-7ef9-abdc-77a88cd90de0","eventsUrl":"/actions/01a2c9cc-63bb-7ef9-abdc-77a88cd90de0/events","queue":"JobAction","attempt":1,"submitTime":"2027-01-15T08:00:00.000Z","progress":100,"keptUntil":"2027-02-14T08:00:00.000Z"}','{"@context": "https://schema.org", "@id": "urn:done", "@type": "JobAction", "note": "\u0000\u00e9", "result": 1000000000000000000000000000000}');
INSERT INTO "events" VALUES(6,3,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2c9cc-63bd-70b0-af78-a2afabed4a3f","url":"/actions/01a2c9cc-63bd-70b0-af78-a2afabed4a3f","eventsUrl":"/actions/01a2c9cc-63bd-70b0-af78-a2afabed4a3f/events","queue":"JobAction","attempt":0,"submitTime":"2027-01-15T08:00:00.000Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(7,3,'status','"actionStatus":"ActiveActionStatus","startTime":"2027-01-15T08:00:00.000Z","execution":{"id":"01a2c9cc-63bd-70b0-af78-a2afabed4a3f","url":"/actions/01a2c9cc-63bd-70b0-af78-a2afabed4a3f","eventsUrl":"/actions/01a2c9cc-63bd-70b0-af78-a2afabed4a3f/events","queue":"JobAction","attempt":1,"submitTime":"2027-01-15T08:00:00.000Z"}',NULL);
INSERT INTO "events" VALUES(8,3,'final','"actionStatus":"FailedActionStatus","startTime":"2027-01-15T08:00:00.000Z","endTime":"2027-01-15T08:00:00.000Z","error":{"@type":"Error","name":"Oops","description":"it broke"},"execution":{"id":"01a2c9cc-63bd-70b0-af78-a2afabed4a3f","url":"/actions/01a2c9cc-63bd-70b0-af78-a2afabed4a3f","eventsUrl":"/actions/01a2c9cc-63bd-70b0-af78-a2afabed4a3f/events","queue":"JobAction","attempt":1,"submitTime":"2027-01-15T08:00:00.000Z","keptUntil":"2027-02-14T08:00:00.000Z"}',NULL);
INSERT INTO "events" VALUES(9,4,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2c9cc-63be-7684-b04d-c63488455fae","url":"/actions/01a2c9cc-63be-7684-b04d-c63488455fae","eventsUrl":"/actions/01a2c9cc-63be-7684-b04d-c63488455fae/events","queue":"JobAction","attempt":0,"submitTime":"2027-01-15T08:00:00.000Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(10,4,'status','"actionStatus":"ActiveActionStatus","startTime":"2027-01-15T08:00:00.000Z","execution":{"id":"01a2c9cc-63be-7684-b04d-c63488455fae","url":"/actions/01a2c9cc-63be-7684-b04d-c63488455fae","eventsUrl":"/actions/01a2c9cc-63be-7684-b04d-c63488455fae/events","queue":"JobAction","attempt":1,"submitTime":"2027-01-15T08:00:00.000Z"}',NULL);
INSERT INTO "events" VALUES(11,4,'status','"actionStatus":"PotentialActionStatus","startTime":"2027-01-15T08:00:00.000Z","error":{"@type":"Error","name":"Oops","description":"it broke"},"execution":{"id":"01a2c9cc-63be-7684-b04d-c63488455fae","url":"/actions/01a2c9cc-63be-7684-b04d-c63488455fae","eventsUrl":"/actions/01a2c9cc-63be-7684-b04d-c63488455fae/events","queue":"JobAction","attempt":1,"submitTime":"2027-01-15T08:00:00.000Z","waitingFor":"retry","notBefore":"2027-01-15T08:00:01.150Z"}',NULL);
INSERT INTO "events" VALUES(12,5,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2c9cc-63be-73ae-a961-c5bfc44c3310","url":"/actions/01a2c9cc-63be-73ae-a961-c5bfc44c3310","eventsUrl":"/actions/01a2c9cc-63be-73ae-a961-c5bfc44c3310/events","queue":"JobAction","attempt":0,"submitTime":"2027-01-15T08:00:00.000Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(13,5,'status','"actionStatus":"ActiveActionStatus","startTime":"2027-01-15T08:00:00.000Z","execution":{"id":"01a2c9cc-63be-73ae-a961-c5bfc44c3310","url":"/actions/01a2c9cc-63be-73ae-a961-c5bfc44c3310","eventsUrl":"/actions/01a2c9cc-63be-73ae-a961-c5bfc44c3310/events","queue":"JobAction","attempt":1,"submitTime":"2027-01-15T08:00:00.000Z"}',NULL);
INSERT INTO "events" VALUES(14,6,'status','"dispatch":{"key":"k"},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2c9cc-63bf-73af-83d8-268ce7d8e904","url":"/actions/01a2c9cc-63bf-73af-83d8-268ce7d8e904","eventsUrl":"/actions/01a2c9cc-63bf-73af-83d8-268ce7d8e904/events","queue":"JobAction","attempt":0,"submitTime":"2027-01-15T08:00:00.000Z","waitingFor":"worker","parent":"urn:uuid:01a2c9cc-63be-73ae-a961-c5bfc44c3310"}',NULL);
INSERT INTO "events" VALUES(15,5,'status','"actionStatus":"PotentialActionStatus","startTime":"2027-01-15T08:00:00.000Z","execution":{"id":"01a2c9cc-63be-73ae-a961-c5bfc44c3310","url":"/actions/01a2c9cc-63be-73ae-a961-c5bfc44c3310","eventsUrl":"/actions/01a2c9cc-63be-73ae-a961-c5bfc44c3310/events","queue":"JobAction","attempt":1,"submitTime":"2027-01-15T08:00:00.000Z","waitingFor":"actions","next":["urn:child"]}',NULL);
INSERT INTO "events" VALUES(16,5,'progress','{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2c9cc-63be-73ae-a961-c5bfc44c3310#after-attempt-1","about":"urn:uuid:01a2c9cc-63be-73ae-a961-c5bfc44c3310","description":"waiting for 1 actions","startDate":"2027-01-15T08:00:00.000Z","progress":{"@type":"QuantitativeValue","value":0,"unitText":"%"}}',NULL);
INSERT INTO "events" VALUES(17,6,'status','"dispatch":{"key":"k"},"actionStatus":"ActiveActionStatus","startTime":"2027-01-15T08:00:00.000Z","execution":{"id":"01a2c9cc-63bf-73af-83d8-268ce7d8e904","url":"/actions/01a2c9cc-63bf-73af-83d8-268ce7d8e904","eventsUrl":"/actions/01a2c9cc-63bf-73af-83d8-268ce7d8e904/events","queue":"JobAction","attempt":1,"submitTime":"2027-01-15T08:00:00.000Z","parent":"urn:uuid:01a2c9cc-63be-73ae-a961-c5bfc44c3310"}',NULL);
INSERT INTO "events" VALUES(18,7,'status','"dispatch":{"key":"k","priority":2},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2c9cc-63c0-77ee-90b7-5fcef5582423","url":"/actions/01a2c9cc-63c0-77ee-90b7-5fcef5582423","eventsUrl":"/actions/01a2c9cc-63c0-77ee-90b7-5fcef5582423/events","queue":"JobAction","attempt":0,"submitTime":"2027-01-15T08:00:00.000Z","waitingFor":"limit"}',NULL);
INSERT INTO "events" VALUES(19,8,'status','"dispatch":{"after":["urn:uuid:01a2c9cc-63c0-77ee-90b7-5fcef5582423"]},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2c9cc-63c1-7d40-8e8d-415e6ffbf7a7","url":"/actions/01a2c9cc-63c1-7d40-8e8d-415e6ffbf7a7","eventsUrl":"/actions/01a2c9cc-63c1-7d40-8e8d-415e6ffbf7a7/events","queue":"JobAction","attempt":0,"submitTime":"2027-01-15T08:00:00.000Z","waitingFor":"actions"}',NULL);
INSERT INTO "events" VALUES(20,9,'status','"dispatch":{"delay":60,"dedupKey":"d"},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2c9cc-63c1-7194-b81c-205e52a03851","url":"/actions/01a2c9cc-63c1-7194-b81c-205e52a03851","eventsUrl":"/actions/01a2c9cc-63c1-7194-b81c-205e52a03851/events","queue":"JobAction","attempt":0,"submitTime":"2027-01-15T08:00:00.000Z","waitingFor":"time","notBefore":"2027-01-15T08:01:00.000Z"}',NULL);
INSERT INTO "events" VALUES(21,10,'status','"dispatch":{"delay":5},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2c9cc-63c1-7b11-a866-aafe9b2fbde6","url":"/actions/01a2c9cc-63c1-7b11-a866-aafe9b2fbde6","eventsUrl":"/actions/01a2c9cc-63c1-7b11-a866-aafe9b2fbde6/events","queue":"JobAction","attempt":0,"submitTime":"2027-01-15T08:00:00.000Z","waitingFor":"time","notBefore":"2027-01-15T08:00:05.000Z"}',NULL);
INSERT INTO "events" VALUES(22,10,'final','"dispatch":{"delay":5},"actionStatus":"CanceledActionStatus","endTime":"2027-01-15T08:00:00.000Z","execution":{"id":"01a2c9cc-63c1-7b11-a866-aafe9b2fbde6","url":"/actions/01a2c9cc-63c1-7b11-a866-aafe9b2fbde6","eventsUrl":"/actions/01a2c9cc-63c1-7b11-a866-aafe9b2fbde6/events","queue":"JobAction","attempt":0,"submitTime":"2027-01-15T08:00:00.000Z","keptUntil":"2027-02-14T08:00:00.000Z","cancelRequested":true}',NULL);
CREATE TABLE keys (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('operator', 'client')),
    created_at REAL NOT NULL,
    revoked_at REAL
);
INSERT INTO "keys" VALUES('0000000000000000000000000000000000000000000000000000000000000000','ada','client',1800000000.0,NULL);
CREATE TABLE names (
    iri TEXT NOT NULL,
    owner TEXT NOT NULL,
    action INTEGER NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (iri, owner)
);
INSERT INTO "names" VALUES('urn:done','',2,'c8cfe16e59f18ed211c907c7e7afb6ff9bd6964b19a612676d5853512a8d31eb');
INSERT INTO "names" VALUES('urn:child','',6,'b619975ca2916dc15067f574b39d3fc6fc311245b5aa9a8ef770eab73da162a7');
CREATE TABLE queues (
    name TEXT PRIMARY KEY,
    definition TEXT NOT NULL,
    paused INTEGER NOT NULL,
    recent_starts TEXT NOT NULL -- for its rate
);
INSERT INTO "queues" VALUES('JobAction','{"name":"JobAction","template":"{\"@type\": \"JobAction\"}","policy":{"retries":1,"limit_per_key":1,"rate":"100/s"}}',0,'[[1800000000.0,1800000000.0,5]]');
CREATE TABLE schedules (
    name TEXT PRIMARY KEY,
    schedule TEXT NOT NULL
);
INSERT INTO "schedules" VALUES('nightly','{"schedule":{"action":"{\"@type\":\"JobAction\"}","cron":"0 3 * * *","timezone":"Europe/Paris"},"handle":-1,"next_tick":1800064800.0}');
CREATE TABLE token_secret (
    secret TEXT NOT NULL
);
INSERT INTO "token_secret" VALUES('9c6ea2afe3abfad7bfd4e6a38e84f54be0938f6a84e73fb097ebcd0482e11398');
CREATE INDEX actions_to_claim ON actions (queue, priority DESC, seq) WHERE phase = 'ready';
CREATE INDEX actions_delayed ON actions (ready_at) WHERE phase = 'delayed';
CREATE INDEX actions_expiring ON actions (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX actions_by_dedup_key ON actions (queue, owner, dedup_key, seq)
    WHERE dedup_key IS NOT NULL;
CREATE INDEX actions_by_limit_key ON actions (queue, owner, limit_key, phase, priority DESC, seq)
    WHERE limit_key IS NOT NULL;
CREATE INDEX actions_ended ON actions (ended_at, seq) WHERE ended_at IS NOT NULL;
CREATE INDEX actions_by_phase ON actions (queue, phase, seq);
CREATE INDEX actions_by_owner ON actions (owner, queue, phase, seq) WHERE owner <> '';
CREATE INDEX actions_by_type ON actions (type, queue, phase, seq) WHERE type IS NOT NULL;
CREATE INDEX actions_by_agent ON actions (agent, queue, phase, seq) WHERE agent IS NOT NULL;
CREATE INDEX actions_by_parent ON actions (parent, queue, phase, seq) WHERE parent IS NOT NULL;
CREATE INDEX names_by_action ON names (action);
CREATE INDEX events_by_action ON events (action, id);
CREATE INDEX dependencies_by_need ON dependencies (needs);
CREATE INDEX blobs_unused ON blobs (unused_since) WHERE unused_since IS NOT NULL;
CREATE INDEX blob_uses_by_blob ON blob_uses (blob);
COMMIT;
