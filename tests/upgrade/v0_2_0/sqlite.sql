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
INSERT INTO "actions" VALUES(1,'01a2caed-a3a7-789c-982e-472562ec1ef4','shop','ShoutAction',NULL,NULL,NULL,'completed',0,1.79870090128785681725e+09,NULL,NULL,NULL,1.79870090129761433601e+09,'{"seq":1,"id":"01a2caed-a3a7-789c-982e-472562ec1ef4","iri":"urn:uuid:01a2caed-a3a7-789c-982e-472562ec1ef4","queue":"ShoutAction","digest":"fa508277892d1465e2929c1ae38c99131b7d792eccaec445198adfedbc4d1452","submitted_at":1798700901.2878568,"phase":"completed","ready_at":1798700901.2878568,"owner":"shop","has_handled":true,"attempt":1,"started_at":1798700901.2920566,"ended_at":1798700901.2976143,"progress":100,"progress_events":3,"output_size":10,"last_event":7}');
INSERT INTO "actions" VALUES(2,'01a2caed-a3b4-7c8c-ba28-410cc396743d','shop','RefundAction',NULL,NULL,NULL,'completed',0,1.79870090130070018768e+09,NULL,NULL,NULL,1.79870090130345106125e+09,'{"seq":2,"id":"01a2caed-a3b4-7c8c-ba28-410cc396743d","iri":"urn:refund:1","queue":"RefundAction","digest":"77c8374b0957954991f5e4b12ecd628c47750f6deb3de4e63eccbc39a7edc2e5","submitted_at":1798700901.3007002,"phase":"completed","ready_at":1798700901.3007002,"owner":"shop","has_handled":true,"attempt":1,"started_at":1798700901.303451,"ended_at":1798700901.303451,"progress":100,"last_event":10}');
INSERT INTO "actions" VALUES(3,'01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2','shop','PayAction',NULL,NULL,NULL,'completed',0,1.79870090130583500862e+09,NULL,NULL,NULL,1.79870090130833482742e+09,'{"seq":3,"id":"01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2","iri":"urn:uuid:01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2","queue":"PayAction","digest":"1c4a0998da361ae18e74e82de4bab3aacbd2e258cfa13f4dfb627bf38bcdbaed","submitted_at":1798700901.305835,"phase":"completed","ready_at":1798700901.305835,"owner":"shop","has_handled":true,"attempt":1,"started_at":1798700901.3083348,"ended_at":1798700901.3083348,"progress":100,"last_event":13}');
INSERT INTO "actions" VALUES(4,'01a2caed-a3be-70d4-8ac6-4d20e8f0a86e','shop','RefundAction',NULL,NULL,NULL,'failed',0,1.79870090131080746651e+09,NULL,NULL,NULL,1.79870090131539487839e+09,'{"seq":4,"id":"01a2caed-a3be-70d4-8ac6-4d20e8f0a86e","iri":"urn:uuid:01a2caed-a3be-70d4-8ac6-4d20e8f0a86e","queue":"RefundAction","digest":"d7af3bcf661d047c6306e3508aa0f6640d8a949f4d5aded2f23fd56716b46ba6","submitted_at":1798700901.3108075,"phase":"failed","ready_at":1798700901.3108075,"owner":"shop","attempt":1,"failures":1,"started_at":1798700901.314178,"ended_at":1798700901.3153949,"error":"{\"@type\":\"Error\",\"name\":\"Abort\",\"description\":\"there is no such order\",\"stack\":\"Traceback (most recent call last):\\n  File \\\"/tmp/tmpqpqlve8z/tasks.py\\\", line 22, in refund\\n    raise Abort(\\\"there is no such order\\\")\\nactiond.sdk.errors.Abort: there is no such order\\n\"}","last_event":16}');
INSERT INTO "actions" VALUES(5,'01a2caed-a3c5-79b7-9597-070de72efaf7','shop','RefundAction',NULL,NULL,NULL,'canceled',0,4922899200.0,NULL,NULL,NULL,1.7987009013266851902e+09,'{"seq":5,"id":"01a2caed-a3c5-79b7-9597-070de72efaf7","iri":"urn:uuid:01a2caed-a3c5-79b7-9597-070de72efaf7","queue":"RefundAction","digest":"a2b86d59ccd71e7e3ed44f0a139400e38774da6adee78853e3cae9f0f7a3c5f2","submitted_at":1798700901.3176804,"phase":"canceled","ready_at":4922899200.0,"owner":"shop","dispatch":{"sent":"{\"notBefore\":\"2126-01-01T00:00:00Z\"}","not_before":4922899200.0},"ended_at":1798700901.3266852,"cancel_requested":true,"last_event":22}');
INSERT INTO "actions" VALUES(6,'01a2caed-a3c7-7588-9524-0033b95beb87','shop','RefundAction',NULL,NULL,NULL,'delayed',0,4922899200.0,NULL,'three',NULL,NULL,'{"seq":6,"id":"01a2caed-a3c7-7588-9524-0033b95beb87","iri":"urn:uuid:01a2caed-a3c7-7588-9524-0033b95beb87","queue":"RefundAction","digest":"4e365fe142d580dfc0d70139b61633baaebfd3f20c7cbeb3fb61bfe553cab846","submitted_at":1798700901.3198116,"phase":"delayed","ready_at":4922899200.0,"owner":"shop","dispatch":{"sent":"{\"notBefore\":\"2126-01-01T00:00:00Z\",\"dedupKey\":\"three\"}","not_before":4922899200.0,"dedup_key":"three"},"last_event":18}');
INSERT INTO "actions" VALUES(7,'01a2caed-a3c9-744f-9471-71d8cb68a5ae','shop','RemindAction',NULL,NULL,NULL,'delayed',0,4.95230090132324790955e+09,NULL,NULL,NULL,NULL,'{"seq":7,"id":"01a2caed-a3c9-744f-9471-71d8cb68a5ae","iri":"urn:uuid:01a2caed-a3c9-744f-9471-71d8cb68a5ae","queue":"RemindAction","digest":"a3b88fe26076517e2bcb5e5d1596b485792ee6b2bcc5f41bce494712929e380b","submitted_at":1798700901.3218153,"phase":"delayed","ready_at":4952300901.323248,"owner":"shop","has_state":true,"attempt":1,"started_at":1798700901.3232477,"last_event":21}');
INSERT INTO "actions" VALUES(8,'01a2caed-a3d6-7ec4-be7f-bc23078eddf8','shop','RefundAction',NULL,NULL,NULL,'ready',0,1.79870090133438062668e+09,NULL,NULL,NULL,NULL,'{"seq":8,"id":"01a2caed-a3d6-7ec4-be7f-bc23078eddf8","iri":"urn:refund:4","queue":"RefundAction","digest":"8d3e8377be79628fea550cc51a51e5820a7191edbb51d4fb56e132ce1c22e6b0","submitted_at":1798700901.3343806,"phase":"ready","ready_at":1798700901.3343806,"owner":"shop","awaited":true,"last_event":23}');
INSERT INTO "actions" VALUES(9,'01a2caed-a3d8-7cf3-9b06-b89e02155829','shop','PayAction',NULL,NULL,NULL,'ready',0,1.79870090133637428284e+09,NULL,NULL,NULL,NULL,'{"seq":9,"id":"01a2caed-a3d8-7cf3-9b06-b89e02155829","iri":"urn:uuid:01a2caed-a3d8-7cf3-9b06-b89e02155829","queue":"PayAction","digest":"1c4a0998da361ae18e74e82de4bab3aacbd2e258cfa13f4dfb627bf38bcdbaed","submitted_at":1798700901.3363743,"phase":"ready","ready_at":1798700901.3363743,"owner":"shop","last_event":24}');
INSERT INTO "actions" VALUES(10,'01a2caed-a3d9-70db-9804-cb5d6c5d6abd','shop','RefundAction',NULL,NULL,NULL,'ready',0,1.79870090133806014061e+09,NULL,NULL,NULL,NULL,'{"seq":10,"id":"01a2caed-a3d9-70db-9804-cb5d6c5d6abd","iri":"urn:uuid:01a2caed-a3d9-70db-9804-cb5d6c5d6abd","queue":"RefundAction","digest":"71bb0913bfa5b07cabaf82cb3171aa116a720327052194b47329be61b0b26660","submitted_at":1798700901.3380601,"phase":"ready","ready_at":1798700901.3380601,"owner":"shop","last_event":25}');
INSERT INTO "actions" VALUES(11,'01a2caed-a3dc-77c7-8dff-6912217da5b3','shop','RefundAction',NULL,NULL,NULL,'blocked',0,1.79870090134030461311e+09,NULL,NULL,NULL,NULL,'{"seq":11,"id":"01a2caed-a3dc-77c7-8dff-6912217da5b3","iri":"urn:uuid:01a2caed-a3dc-77c7-8dff-6912217da5b3","queue":"RefundAction","digest":"0ba50624c0918d050d4d1ca6f5fb4f3eefc96b898d594b22e62faa1a0e4c91b2","submitted_at":1798700901.3403046,"phase":"blocked","ready_at":1798700901.3403046,"owner":"shop","dispatch":{"sent":"{\"after\":[\"urn:refund:4\"]}","after":["urn:refund:4"]},"dependencies":1,"blockers":1,"last_event":26}');
INSERT INTO "actions" VALUES(12,'01a2caed-a3df-7b16-b5d7-8f5c4cafeac4','shop','ShoutAction',NULL,NULL,NULL,'ready',0,1798700901.34383,NULL,NULL,NULL,NULL,'{"seq":12,"id":"01a2caed-a3df-7b16-b5d7-8f5c4cafeac4","iri":"urn:uuid:01a2caed-a3df-7b16-b5d7-8f5c4cafeac4","queue":"ShoutAction","digest":"2142d2ecfce884c9a0f18b9ba39858743892327362c43453b34d937944ad7d26","submitted_at":1798700901.34383,"phase":"ready","ready_at":1798700901.34383,"owner":"shop","last_event":27}');
INSERT INTO "actions" VALUES(13,'01a2caed-a3e1-73e2-aaef-4e45f08246ee','shop','SettleAction',NULL,NULL,NULL,'blocked',0,1.79870090134783840179e+09,NULL,NULL,NULL,NULL,'{"seq":13,"id":"01a2caed-a3e1-73e2-aaef-4e45f08246ee","iri":"urn:uuid:01a2caed-a3e1-73e2-aaef-4e45f08246ee","queue":"SettleAction","digest":"73f7f74d3fb0fe76c232f968656801febb68a4a6bec678f0e157e2cd777aac5d","submitted_at":1798700901.3459382,"phase":"blocked","ready_at":1798700901.3478384,"owner":"shop","has_state":true,"has_next":true,"dependencies":2,"blockers":2,"deferred_at":1798700901.3478384,"attempt":1,"started_at":1798700901.3478384,"progress":0,"progress_events":1,"last_event":33}');
INSERT INTO "actions" VALUES(14,'01a2caed-a3e4-799c-9f1f-8fcdb00e0ec0','shop','RefundAction',NULL,NULL,'urn:uuid:01a2caed-a3e1-73e2-aaef-4e45f08246ee','ready',0,1.79870090134783840179e+09,NULL,NULL,NULL,NULL,'{"seq":14,"id":"01a2caed-a3e4-799c-9f1f-8fcdb00e0ec0","iri":"urn:uuid:01a2caed-a3e3-76a2-b934-2bd80815085d","queue":"RefundAction","digest":"001ce1b4d75cba5d814b50658dfe3db5640a15bf03e859bf95abd9140f0e0aa2","submitted_at":1798700901.3478384,"phase":"ready","ready_at":1798700901.3478384,"owner":"shop","parent":"urn:uuid:01a2caed-a3e1-73e2-aaef-4e45f08246ee","awaited":true,"last_event":30}');
INSERT INTO "actions" VALUES(15,'01a2caed-a3e4-7cc2-aa6b-9b5fd1f07fa8','shop','RefundAction',NULL,NULL,'urn:uuid:01a2caed-a3e1-73e2-aaef-4e45f08246ee','ready',0,1.79870090134783840179e+09,NULL,NULL,NULL,NULL,'{"seq":15,"id":"01a2caed-a3e4-7cc2-aa6b-9b5fd1f07fa8","iri":"urn:uuid:01a2caed-a3e3-7756-bd82-8d9737247558","queue":"RefundAction","digest":"3e265a542ec8f57ad6df6c7757702a83076ca38f3eb07ca5bbff230c298ecab5","submitted_at":1798700901.3478384,"phase":"ready","ready_at":1798700901.3478384,"owner":"shop","parent":"urn:uuid:01a2caed-a3e1-73e2-aaef-4e45f08246ee","awaited":true,"last_event":31}');
INSERT INTO "actions" VALUES(16,'01a2caed-a3e6-7617-b9cf-33440ee98c27','shop','ExportAction',NULL,NULL,NULL,'ready',0,1.79870090135082435608e+09,NULL,NULL,NULL,NULL,'{"seq":16,"id":"01a2caed-a3e6-7617-b9cf-33440ee98c27","iri":"urn:uuid:01a2caed-a3e6-7617-b9cf-33440ee98c27","queue":"ExportAction","digest":"1e7d657c42a08fccbecd63ccc8b2819f92360c5809d64f61974913be43e5b849","submitted_at":1798700901.3508244,"phase":"ready","ready_at":1798700901.3508244,"owner":"shop","has_state":true,"attempt":1,"started_at":1798700901.352714,"progress_events":1,"last_event":37}');
CREATE TABLE blob_uses (
    action INTEGER NOT NULL,
    blob TEXT NOT NULL,
    PRIMARY KEY (action, blob)
);
INSERT INTO "blob_uses" VALUES(1,'a8dddc8090ce0733f8bb0275adb578b1');
INSERT INTO "blob_uses" VALUES(1,'677936c15e02064a3fe7a300e0c332e2');
INSERT INTO "blob_uses" VALUES(12,'3a7f82edca16845b41036384f661d2cb');
INSERT INTO "blob_uses" VALUES(16,'eafe5797bf9ddd2030e55a08355828ed');
CREATE TABLE blobs (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    encoding_format TEXT NOT NULL,
    size INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    unused_since REAL -- only while no action names it
);
INSERT INTO "blobs" VALUES('a8dddc8090ce0733f8bb0275adb578b1','shop','quiet.txt','text/plain',5,'2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824',NULL);
INSERT INTO "blobs" VALUES('677936c15e02064a3fe7a300e0c332e2','shop','loud.txt','text/plain',5,'3733cd977ff8eb18b987357e22ced99f46097f31ecb239e878ae63760e83e4d5',NULL);
INSERT INTO "blobs" VALUES('3a7f82edca16845b41036384f661d2cb','shop','later.txt','text/plain',5,'1d9283d848ea941ace1fe0d2378ef8b70056a0d4d1648b95a322d90163e78285',NULL);
INSERT INTO "blobs" VALUES('eafe5797bf9ddd2030e55a08355828ed','shop','part.txt','text/plain',11,'070fbb7e9f8a41e70d6b3b651c2a81ceba2e8ed7abf1c09c59003396348e51cc',NULL);
INSERT INTO "blobs" VALUES('5a7c52670562806c54c4ca3f47a31f8a','shop','unused.txt','text/plain',6,'febe1d741b49e5a9c31526728d8c5134a803adfc4c04c4f052673722ed85597e',1.79870090138167309761e+09);
CREATE TABLE counters (
    last_seq INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    last_token INTEGER NOT NULL,
    forgotten_event INTEGER NOT NULL -- retention has removed events up to this id
);
INSERT INTO "counters" VALUES(17,37,7,0);
CREATE TABLE counts (
    queue TEXT NOT NULL,
    phase TEXT NOT NULL,
    actions INTEGER NOT NULL CHECK (actions >= 0),
    PRIMARY KEY (queue, phase)
);
INSERT INTO "counts" VALUES('ShoutAction','assigned',0);
INSERT INTO "counts" VALUES('ShoutAction','active',0);
INSERT INTO "counts" VALUES('ShoutAction','completed',1);
INSERT INTO "counts" VALUES('RefundAction','assigned',0);
INSERT INTO "counts" VALUES('RefundAction','completed',1);
INSERT INTO "counts" VALUES('PayAction','assigned',0);
INSERT INTO "counts" VALUES('PayAction','completed',1);
INSERT INTO "counts" VALUES('RefundAction','active',0);
INSERT INTO "counts" VALUES('RefundAction','failed',1);
INSERT INTO "counts" VALUES('RefundAction','delayed',1);
INSERT INTO "counts" VALUES('RemindAction','assigned',0);
INSERT INTO "counts" VALUES('RemindAction','delayed',1);
INSERT INTO "counts" VALUES('RefundAction','canceled',1);
INSERT INTO "counts" VALUES('RefundAction','ready',4);
INSERT INTO "counts" VALUES('PayAction','ready',1);
INSERT INTO "counts" VALUES('RefundAction','blocked',1);
INSERT INTO "counts" VALUES('ShoutAction','ready',1);
INSERT INTO "counts" VALUES('SettleAction','assigned',0);
INSERT INTO "counts" VALUES('SettleAction','blocked',1);
INSERT INTO "counts" VALUES('ExportAction','assigned',0);
INSERT INTO "counts" VALUES('ExportAction','active',0);
INSERT INTO "counts" VALUES('ExportAction','ready',1);
CREATE TABLE definitions (
    digest TEXT PRIMARY KEY,
    rank INTEGER NOT NULL
);
INSERT INTO "definitions" VALUES('1ee7758dfd50dc81b5f48542180094a7f2980670fef82aab5d1a91aa34957bd4',1);
INSERT INTO "definitions" VALUES('c7278de65a6d68f960253bc92c0be31c5e69300fc45259b148d36754e02ea191',2);
INSERT INTO "definitions" VALUES('f9838c1ad1af8c741597da55ea508cd9429b83f6fe9b9278cbfb7d18f0430736',3);
INSERT INTO "definitions" VALUES('c187eb0fa899c6f4bc0285b8831bb4e1244ff869d09eb6b1ed0ed5c405c931fc',4);
INSERT INTO "definitions" VALUES('c00e41200f0f133ffb1d482c24c7748cf417bb90c7a0644e185d65c3f4e7fc42',5);
INSERT INTO "definitions" VALUES('f52d29d1e3790bfad3e92a7f030f0c17344157e8ad6ae3b08841a86dfcc87fc6',6);
CREATE TABLE dependencies (
    action INTEGER NOT NULL,
    position INTEGER NOT NULL,
    needs INTEGER NOT NULL,
    PRIMARY KEY (action, position)
);
INSERT INTO "dependencies" VALUES(11,0,8);
INSERT INTO "dependencies" VALUES(13,0,14);
INSERT INTO "dependencies" VALUES(13,1,15);
CREATE TABLE documents (
    action INTEGER PRIMARY KEY,
    body TEXT NOT NULL,
    state TEXT,
    next TEXT
);
INSERT INTO "documents" VALUES(1,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3a7-789c-982e-472562ec1ef4","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/a8dddc8090ce0733f8bb0275adb578b1","name":"quiet.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"}}',NULL,NULL);
INSERT INTO "documents" VALUES(2,'{"@context":"https://schema.org","@id":"urn:refund:1","@type":"RefundAction","order":1,"name":"\u0000\u00e9"}',NULL,NULL);
INSERT INTO "documents" VALUES(3,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2","@type":"PayAction","card":"4000-1234"}',NULL,NULL);
INSERT INTO "documents" VALUES(4,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3be-70d4-8ac6-4d20e8f0a86e","@type":"RefundAction","order":0}',NULL,NULL);
INSERT INTO "documents" VALUES(5,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3c5-79b7-9597-070de72efaf7","@type":"RefundAction","order":2}',NULL,NULL);
INSERT INTO "documents" VALUES(6,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3c7-7588-9524-0033b95beb87","@type":"RefundAction","order":3}',NULL,NULL);
INSERT INTO "documents" VALUES(7,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3c9-744f-9471-71d8cb68a5ae","@type":"RemindAction"}','"reminded once"',NULL);
INSERT INTO "documents" VALUES(8,'{"@context":"https://schema.org","@id":"urn:refund:4","@type":"RefundAction","order":4,"amount":5}',NULL,NULL);
INSERT INTO "documents" VALUES(9,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3d8-7cf3-9b06-b89e02155829","@type":"PayAction","card":"4000-1234"}',NULL,NULL);
INSERT INTO "documents" VALUES(10,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3d9-70db-9804-cb5d6c5d6abd","@type":"RefundAction","order":5,"amount":6,"coupon":"SPRING"}',NULL,NULL);
INSERT INTO "documents" VALUES(11,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3dc-77c7-8dff-6912217da5b3","@type":"RefundAction","order":6}',NULL,NULL);
INSERT INTO "documents" VALUES(12,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3df-7b16-b5d7-8f5c4cafeac4","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/3a7f82edca16845b41036384f661d2cb","name":"later.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"1d9283d848ea941ace1fe0d2378ef8b70056a0d4d1648b95a322d90163e78285"}}',NULL,NULL);
INSERT INTO "documents" VALUES(13,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3e1-73e2-aaef-4e45f08246ee","@type":"SettleAction","orders":[7,8]}','"refunding"','["urn:uuid:01a2caed-a3e3-76a2-b934-2bd80815085d","urn:uuid:01a2caed-a3e3-7756-bd82-8d9737247558"]');
INSERT INTO "documents" VALUES(14,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3e3-76a2-b934-2bd80815085d","@type":"RefundAction","order":7}',NULL,NULL);
INSERT INTO "documents" VALUES(15,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3e3-7756-bd82-8d9737247558","@type":"RefundAction","order":8}',NULL,NULL);
INSERT INTO "documents" VALUES(16,'{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3e6-7617-b9cf-33440ee98c27","@type":"ExportAction"}','{"page":3,"part":{"@type":"MediaObject","contentUrl":"/blobs/eafe5797bf9ddd2030e55a08355828ed","name":"part.txt","encodingFormat":"text/plain","contentSize":11,"sha256":"070fbb7e9f8a41e70d6b3b651c2a81ceba2e8ed7abf1c09c59003396348e51cc"}}',NULL);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL,
    kind TEXT NOT NULL, -- status, final, progress or output
    data TEXT NOT NULL,
    body TEXT, -- the handled action
    CHECK (body IS NULL OR kind = 'final')
);
INSERT INTO "events" VALUES(1,1,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3a7-789c-982e-472562ec1ef4","url":"/actions/01a2caed-a3a7-789c-982e-472562ec1ef4","eventsUrl":"/actions/01a2caed-a3a7-789c-982e-472562ec1ef4/events","queue":"ShoutAction","attempt":0,"submitTime":"2026-12-31T07:08:21.287Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(2,1,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:21.292Z","execution":{"id":"01a2caed-a3a7-789c-982e-472562ec1ef4","url":"/actions/01a2caed-a3a7-789c-982e-472562ec1ef4","eventsUrl":"/actions/01a2caed-a3a7-789c-982e-472562ec1ef4/events","queue":"ShoutAction","attempt":1,"submitTime":"2026-12-31T07:08:21.287Z"}',NULL);
INSERT INTO "events" VALUES(3,1,'progress','{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2caed-a3ac-74dd-a327-c2ca8a87261b","about":"urn:uuid:01a2caed-a3a7-789c-982e-472562ec1ef4","description":"shouting","startDate":"2026-12-31T07:08:21.292Z"}',NULL);
INSERT INTO "events" VALUES(4,1,'progress','{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2caed-a3ac-74dd-a327-c2ca8a87261b","about":"urn:uuid:01a2caed-a3a7-789c-982e-472562ec1ef4","description":"shouting","startDate":"2026-12-31T07:08:21.292Z","progress":{"@type":"QuantitativeValue","value":50,"unitText":"%"}}',NULL);
INSERT INTO "events" VALUES(5,1,'output','{"about":"urn:uuid:01a2caed-a3a7-789c-982e-472562ec1ef4","attempt":1,"chunks":["\u00e9"]}',NULL);
INSERT INTO "events" VALUES(6,1,'progress','{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2caed-a3ac-74dd-a327-c2ca8a87261b","about":"urn:uuid:01a2caed-a3a7-789c-982e-472562ec1ef4","description":"shouting","startDate":"2026-12-31T07:08:21.292Z","endDate":"2026-12-31T07:08:21.292Z","progress":{"@type":"QuantitativeValue","value":50,"unitText":"%"}}',NULL);
INSERT INTO "events" VALUES(7,1,'final','"actionStatus":"CompletedActionStatus","startTime":"2026-12-31T07:08:21.292Z","endTime":"2026-12-31T07:08:21.297Z","execution":{"id":"01a2caed-a3a7-789c-982e-472562ec1ef4","url":"/actions/01a2caed-a3a7-789c-982e-472562ec1ef4","eventsUrl":"/actions/01a2caed-a3a7-789c-982e-472562ec1ef4/events","queue":"ShoutAction","attempt":1,"submitTime":"2026-12-31T07:08:21.287Z","progress":100}','{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3a7-789c-982e-472562ec1ef4","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/a8dddc8090ce0733f8bb0275adb578b1","name":"quiet.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"},"result":{"@type":"MediaObject","contentUrl":"/blobs/677936c15e02064a3fe7a300e0c332e2","name":"loud.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"3733cd977ff8eb18b987357e22ced99f46097f31ecb239e878ae63760e83e4d5"}}');
INSERT INTO "events" VALUES(8,2,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3b4-7c8c-ba28-410cc396743d","url":"/actions/01a2caed-a3b4-7c8c-ba28-410cc396743d","eventsUrl":"/actions/01a2caed-a3b4-7c8c-ba28-410cc396743d/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:21.300Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(9,2,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:21.303Z","execution":{"id":"01a2caed-a3b4-7c8c-ba28-410cc396743d","url":"/actions/01a2caed-a3b4-7c8c-ba28-410cc396743d","eventsUrl":"/actions/01a2caed-a3b4-7c8c-ba28-410cc396743d/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T07:08:21.300Z"}',NULL);
INSERT INTO "events" VALUES(10,2,'final','"actionStatus":"CompletedActionStatus","startTime":"2026-12-31T07:08:21.303Z","endTime":"2026-12-31T07:08:21.303Z","execution":{"id":"01a2caed-a3b4-7c8c-ba28-410cc396743d","url":"/actions/01a2caed-a3b4-7c8c-ba28-410cc396743d","eventsUrl":"/actions/01a2caed-a3b4-7c8c-ba28-410cc396743d/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T07:08:21.300Z","progress":100}','{"@context":"https://schema.org","@id":"urn:refund:1","@type":"RefundAction","order":1,"name":"\u0000\u00e9","result":{"order":1,"amount":null}}');
INSERT INTO "events" VALUES(11,3,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2","url":"/actions/01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2","eventsUrl":"/actions/01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2/events","queue":"PayAction","attempt":0,"submitTime":"2026-12-31T07:08:21.305Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(12,3,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:21.308Z","execution":{"id":"01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2","url":"/actions/01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2","eventsUrl":"/actions/01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2/events","queue":"PayAction","attempt":1,"submitTime":"2026-12-31T07:08:21.305Z"}',NULL);
INSERT INTO "events" VALUES(13,3,'final','"actionStatus":"CompletedActionStatus","startTime":"2026-12-31T07:08:21.308Z","endTime":"2026-12-31T07:08:21.308Z","execution":{"id":"01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2","url":"/actions/01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2","eventsUrl":"/actions/01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2/events","queue":"PayAction","attempt":1,"submitTime":"2026-12-31T07:08:21.305Z","progress":100}','{"@context":"https://schema.org","@id":"urn:uuid:01a2caed-a3b9-77b4-bd7d-c9a32c23c3b2","@type":"PayAction","card":"4000-1234","result":"4321-0004"}');
INSERT INTO "events" VALUES(14,4,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3be-70d4-8ac6-4d20e8f0a86e","url":"/actions/01a2caed-a3be-70d4-8ac6-4d20e8f0a86e","eventsUrl":"/actions/01a2caed-a3be-70d4-8ac6-4d20e8f0a86e/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:21.310Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(15,4,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:21.314Z","execution":{"id":"01a2caed-a3be-70d4-8ac6-4d20e8f0a86e","url":"/actions/01a2caed-a3be-70d4-8ac6-4d20e8f0a86e","eventsUrl":"/actions/01a2caed-a3be-70d4-8ac6-4d20e8f0a86e/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T07:08:21.310Z"}',NULL);
INSERT INTO "events" VALUES(16,4,'final','"actionStatus":"FailedActionStatus","startTime":"2026-12-31T07:08:21.314Z","endTime":"2026-12-31T07:08:21.315Z","error":{"@type":"Error","name":"Abort","description":"there is no such order","stack":"Traceback (most recent call last):\n  File \"/tmp/tmpqpqlve8z/tasks.py\", line 22, in refund\n    raise Abort(\"there is no such order\")\nactiond.sdk.errors.Abort: there is no such order\n"},"execution":{"id":"01a2caed-a3be-70d4-8ac6-4d20e8f0a86e","url":"/actions/01a2caed-a3be-70d4-8ac6-4d20e8f0a86e","eventsUrl":"/actions/01a2caed-a3be-70d4-8ac6-4d20e8f0a86e/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T07:08:21.310Z"}',NULL);
INSERT INTO "events" VALUES(17,5,'status','"dispatch":{"notBefore":"2126-01-01T00:00:00Z"},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3c5-79b7-9597-070de72efaf7","url":"/actions/01a2caed-a3c5-79b7-9597-070de72efaf7","eventsUrl":"/actions/01a2caed-a3c5-79b7-9597-070de72efaf7/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:21.317Z","waitingFor":"time","notBefore":"2126-01-01T00:00:00.000Z"}',NULL);
INSERT INTO "events" VALUES(18,6,'status','"dispatch":{"notBefore":"2126-01-01T00:00:00Z","dedupKey":"three"},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3c7-7588-9524-0033b95beb87","url":"/actions/01a2caed-a3c7-7588-9524-0033b95beb87","eventsUrl":"/actions/01a2caed-a3c7-7588-9524-0033b95beb87/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:21.319Z","waitingFor":"time","notBefore":"2126-01-01T00:00:00.000Z"}',NULL);
INSERT INTO "events" VALUES(19,7,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3c9-744f-9471-71d8cb68a5ae","url":"/actions/01a2caed-a3c9-744f-9471-71d8cb68a5ae","eventsUrl":"/actions/01a2caed-a3c9-744f-9471-71d8cb68a5ae/events","queue":"RemindAction","attempt":0,"submitTime":"2026-12-31T07:08:21.321Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(20,7,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:21.323Z","execution":{"id":"01a2caed-a3c9-744f-9471-71d8cb68a5ae","url":"/actions/01a2caed-a3c9-744f-9471-71d8cb68a5ae","eventsUrl":"/actions/01a2caed-a3c9-744f-9471-71d8cb68a5ae/events","queue":"RemindAction","attempt":1,"submitTime":"2026-12-31T07:08:21.321Z"}',NULL);
INSERT INTO "events" VALUES(21,7,'status','"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T07:08:21.323Z","execution":{"id":"01a2caed-a3c9-744f-9471-71d8cb68a5ae","url":"/actions/01a2caed-a3c9-744f-9471-71d8cb68a5ae","eventsUrl":"/actions/01a2caed-a3c9-744f-9471-71d8cb68a5ae/events","queue":"RemindAction","attempt":1,"submitTime":"2026-12-31T07:08:21.321Z","waitingFor":"time","notBefore":"2126-12-07T07:08:21.323Z"}',NULL);
INSERT INTO "events" VALUES(22,5,'final','"dispatch":{"notBefore":"2126-01-01T00:00:00Z"},"actionStatus":"CanceledActionStatus","endTime":"2026-12-31T07:08:21.326Z","execution":{"id":"01a2caed-a3c5-79b7-9597-070de72efaf7","url":"/actions/01a2caed-a3c5-79b7-9597-070de72efaf7","eventsUrl":"/actions/01a2caed-a3c5-79b7-9597-070de72efaf7/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:21.317Z","cancelRequested":true}',NULL);
INSERT INTO "events" VALUES(23,8,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3d6-7ec4-be7f-bc23078eddf8","url":"/actions/01a2caed-a3d6-7ec4-be7f-bc23078eddf8","eventsUrl":"/actions/01a2caed-a3d6-7ec4-be7f-bc23078eddf8/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:21.334Z","waitingFor":"resume"}',NULL);
INSERT INTO "events" VALUES(24,9,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3d8-7cf3-9b06-b89e02155829","url":"/actions/01a2caed-a3d8-7cf3-9b06-b89e02155829","eventsUrl":"/actions/01a2caed-a3d8-7cf3-9b06-b89e02155829/events","queue":"PayAction","attempt":0,"submitTime":"2026-12-31T07:08:21.336Z","waitingFor":"resume"}',NULL);
INSERT INTO "events" VALUES(25,10,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3d9-70db-9804-cb5d6c5d6abd","url":"/actions/01a2caed-a3d9-70db-9804-cb5d6c5d6abd","eventsUrl":"/actions/01a2caed-a3d9-70db-9804-cb5d6c5d6abd/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:21.338Z","waitingFor":"resume"}',NULL);
INSERT INTO "events" VALUES(26,11,'status','"dispatch":{"after":["urn:refund:4"]},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3dc-77c7-8dff-6912217da5b3","url":"/actions/01a2caed-a3dc-77c7-8dff-6912217da5b3","eventsUrl":"/actions/01a2caed-a3dc-77c7-8dff-6912217da5b3/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:21.340Z","waitingFor":"actions"}',NULL);
INSERT INTO "events" VALUES(27,12,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3df-7b16-b5d7-8f5c4cafeac4","url":"/actions/01a2caed-a3df-7b16-b5d7-8f5c4cafeac4","eventsUrl":"/actions/01a2caed-a3df-7b16-b5d7-8f5c4cafeac4/events","queue":"ShoutAction","attempt":0,"submitTime":"2026-12-31T07:08:21.343Z","waitingFor":"resume"}',NULL);
INSERT INTO "events" VALUES(28,13,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3e1-73e2-aaef-4e45f08246ee","url":"/actions/01a2caed-a3e1-73e2-aaef-4e45f08246ee","eventsUrl":"/actions/01a2caed-a3e1-73e2-aaef-4e45f08246ee/events","queue":"SettleAction","attempt":0,"submitTime":"2026-12-31T07:08:21.345Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(29,13,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:21.347Z","execution":{"id":"01a2caed-a3e1-73e2-aaef-4e45f08246ee","url":"/actions/01a2caed-a3e1-73e2-aaef-4e45f08246ee","eventsUrl":"/actions/01a2caed-a3e1-73e2-aaef-4e45f08246ee/events","queue":"SettleAction","attempt":1,"submitTime":"2026-12-31T07:08:21.345Z"}',NULL);
INSERT INTO "events" VALUES(30,14,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3e4-799c-9f1f-8fcdb00e0ec0","url":"/actions/01a2caed-a3e4-799c-9f1f-8fcdb00e0ec0","eventsUrl":"/actions/01a2caed-a3e4-799c-9f1f-8fcdb00e0ec0/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:21.347Z","waitingFor":"resume","parent":"urn:uuid:01a2caed-a3e1-73e2-aaef-4e45f08246ee"}',NULL);
INSERT INTO "events" VALUES(31,15,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3e4-7cc2-aa6b-9b5fd1f07fa8","url":"/actions/01a2caed-a3e4-7cc2-aa6b-9b5fd1f07fa8","eventsUrl":"/actions/01a2caed-a3e4-7cc2-aa6b-9b5fd1f07fa8/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T07:08:21.347Z","waitingFor":"resume","parent":"urn:uuid:01a2caed-a3e1-73e2-aaef-4e45f08246ee"}',NULL);
INSERT INTO "events" VALUES(32,13,'status','"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T07:08:21.347Z","execution":{"id":"01a2caed-a3e1-73e2-aaef-4e45f08246ee","url":"/actions/01a2caed-a3e1-73e2-aaef-4e45f08246ee","eventsUrl":"/actions/01a2caed-a3e1-73e2-aaef-4e45f08246ee/events","queue":"SettleAction","attempt":1,"submitTime":"2026-12-31T07:08:21.345Z","waitingFor":"actions","next":["urn:uuid:01a2caed-a3e3-76a2-b934-2bd80815085d","urn:uuid:01a2caed-a3e3-7756-bd82-8d9737247558"]}',NULL);
INSERT INTO "events" VALUES(33,13,'progress','{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2caed-a3e1-73e2-aaef-4e45f08246ee#after-attempt-1","about":"urn:uuid:01a2caed-a3e1-73e2-aaef-4e45f08246ee","description":"waiting for 2 actions","startDate":"2026-12-31T07:08:21.347Z","progress":{"@type":"QuantitativeValue","value":0,"unitText":"%"}}',NULL);
INSERT INTO "events" VALUES(34,16,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2caed-a3e6-7617-b9cf-33440ee98c27","url":"/actions/01a2caed-a3e6-7617-b9cf-33440ee98c27","eventsUrl":"/actions/01a2caed-a3e6-7617-b9cf-33440ee98c27/events","queue":"ExportAction","attempt":0,"submitTime":"2026-12-31T07:08:21.350Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(35,16,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T07:08:21.352Z","execution":{"id":"01a2caed-a3e6-7617-b9cf-33440ee98c27","url":"/actions/01a2caed-a3e6-7617-b9cf-33440ee98c27","eventsUrl":"/actions/01a2caed-a3e6-7617-b9cf-33440ee98c27/events","queue":"ExportAction","attempt":1,"submitTime":"2026-12-31T07:08:21.350Z"}',NULL);
INSERT INTO "events" VALUES(36,16,'progress','{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2caed-a3ef-75f6-aaa9-21de2c1da8bd","about":"urn:uuid:01a2caed-a3e6-7617-b9cf-33440ee98c27","description":"saved","startDate":"2026-12-31T07:08:21.359Z","progress":{"@type":"QuantitativeValue","value":30,"unitText":"%"}}',NULL);
INSERT INTO "events" VALUES(37,16,'status','"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T07:08:21.352Z","execution":{"id":"01a2caed-a3e6-7617-b9cf-33440ee98c27","url":"/actions/01a2caed-a3e6-7617-b9cf-33440ee98c27","eventsUrl":"/actions/01a2caed-a3e6-7617-b9cf-33440ee98c27/events","queue":"ExportAction","attempt":1,"submitTime":"2026-12-31T07:08:21.350Z","waitingFor":"resume"}',NULL);
CREATE TABLE keys (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('operator', 'client')),
    created_at REAL NOT NULL,
    revoked_at REAL
);
INSERT INTO "keys" VALUES('6878048dacb6120bbb69ba24dfc006f7d7de3d7894486ce99551795e684bee47','ops','operator',1.79870089913884520531e+09,NULL);
INSERT INTO "keys" VALUES('05ee8c1f4d514477e94f8b360c77f6cb5f9fa4b9ee67323da83e209c7c68323d','shop','client',1.79870089950002169609e+09,NULL);
INSERT INTO "keys" VALUES('7c104ceeaa485effff7d0be346b53004fd603cdc01bfda01f820c94783eaa3b4','other','client',1.79870089987596035004e+09,NULL);
INSERT INTO "keys" VALUES('858328a4340b034466747fd2e5fd7507e8d3b170d410d4d686260c20ce6612c7','revoked','client',1.7987009002399148941e+09,1.79870090060286355019e+09);
CREATE TABLE names (
    iri TEXT NOT NULL,
    owner TEXT NOT NULL,
    action INTEGER NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (iri, owner)
);
INSERT INTO "names" VALUES('urn:refund:1','shop',2,'77c8374b0957954991f5e4b12ecd628c47750f6deb3de4e63eccbc39a7edc2e5');
INSERT INTO "names" VALUES('urn:refund:4','shop',8,'8d3e8377be79628fea550cc51a51e5820a7191edbb51d4fb56e132ce1c22e6b0');
INSERT INTO "names" VALUES('urn:uuid:01a2caed-a3e3-76a2-b934-2bd80815085d','shop',14,'001ce1b4d75cba5d814b50658dfe3db5640a15bf03e859bf95abd9140f0e0aa2');
INSERT INTO "names" VALUES('urn:uuid:01a2caed-a3e3-7756-bd82-8d9737247558','shop',15,'3e265a542ec8f57ad6df6c7757702a83076ca38f3eb07ca5bbff230c298ecab5');
CREATE TABLE queues (
    name TEXT PRIMARY KEY,
    definition TEXT NOT NULL,
    paused INTEGER NOT NULL,
    recent_starts TEXT NOT NULL -- for its rate
);
INSERT INTO "queues" VALUES('ShoutAction','{"name":"ShoutAction","template":"{\"@type\":\"ShoutAction\",\"object-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":true}}","input_schema":"{\"properties\":{\"object\":{\"description\":\"A file: an upload, a data: URL, or a URL on an allowed host.\",\"properties\":{\"contentUrl\":{\"format\":\"content-url\",\"type\":\"string\"},\"name\":{\"type\":\"string\"},\"encodingFormat\":{\"type\":\"string\"}},\"required\":[\"contentUrl\"],\"title\":\"MediaObject\",\"type\":\"object\",\"x-actiond-file\":true}},\"required\":[\"object\"],\"type\":\"object\"}","result_schema":"{\"properties\":{\"@type\":{\"title\":\"@Type\",\"type\":\"string\"},\"contentUrl\":{\"title\":\"Contenturl\",\"type\":\"string\"},\"name\":{\"title\":\"Name\",\"type\":\"string\"},\"encodingFormat\":{\"title\":\"Encodingformat\",\"type\":\"string\"},\"contentSize\":{\"title\":\"Contentsize\",\"type\":\"integer\"},\"sha256\":{\"title\":\"Sha256\",\"type\":\"string\"}},\"required\":[\"@type\",\"contentUrl\"],\"title\":\"MediaObject\",\"type\":\"object\"}","policy":{}}',1,'[]');
INSERT INTO "queues" VALUES('RefundAction','{"name":"RefundAction","template":"{\"@type\":\"RefundAction\",\"order-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":true},\"amount-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":false}}","input_schema":"{\"properties\":{\"order\":{\"title\":\"Order\",\"type\":\"integer\"},\"amount\":{\"anyOf\":[{\"type\":\"integer\"},{\"type\":\"null\"}],\"default\":null,\"title\":\"Amount\"}},\"required\":[\"order\"],\"type\":\"object\"}","result_schema":"{\"additionalProperties\":{\"anyOf\":[{\"type\":\"integer\"},{\"type\":\"null\"}]},\"type\":\"object\"}","policy":{}}',1,'[]');
INSERT INTO "queues" VALUES('ExportAction','{"name":"ExportAction","template":"{\"@type\":\"ExportAction\",\"description\":\"Saves a checkpoint that names a file, and then runs until it is interrupted.\"}","input_schema":"{\"properties\":{},\"type\":\"object\"}","result_schema":"{\"additionalProperties\":{\"anyOf\":[{\"type\":\"integer\"},{\"type\":\"string\"}]},\"type\":\"object\"}","policy":{}}',1,'[]');
INSERT INTO "queues" VALUES('RemindAction','{"name":"RemindAction","template":"{\"@type\":\"RemindAction\"}","input_schema":"{\"properties\":{},\"type\":\"object\"}","result_schema":"{\"type\":\"string\"}","policy":{}}',0,'[]');
INSERT INTO "queues" VALUES('SettleAction','{"name":"SettleAction","template":"{\"@type\":\"SettleAction\",\"orders-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":true,\"multipleValues\":true}}","input_schema":"{\"properties\":{\"orders\":{\"items\":{\"type\":\"integer\"},\"title\":\"Orders\",\"type\":\"array\"}},\"required\":[\"orders\"],\"type\":\"object\"}","result_schema":"{\"items\":{\"type\":\"integer\"},\"type\":\"array\"}","policy":{}}',0,'[]');
INSERT INTO "queues" VALUES('PayAction','{"name":"PayAction","template":"{\"@type\":\"PayAction\",\"card-input\":{\"@type\":\"PropertyValueSpecification\",\"valueRequired\":true}}","input_schema":"{\"properties\":{\"card\":{\"format\":\"password\",\"title\":\"Card\",\"type\":\"string\",\"writeOnly\":true}},\"required\":[\"card\"],\"type\":\"object\"}","result_schema":"{\"type\":\"string\"}","policy":{}}',1,'[]');
CREATE TABLE schedules (
    name TEXT PRIMARY KEY,
    schedule TEXT NOT NULL
);
INSERT INTO "schedules" VALUES('rarely','{"schedule":{"action":"{\"@type\":\"PayAction\",\"card\":\"4000-1234\"}","every":3153600000.0},"handle":-17,"next_tick":4952300901.384407,"owner":"ops"}');
CREATE TABLE token_secret (
    secret TEXT NOT NULL
);
INSERT INTO "token_secret" VALUES('2961dff990fa2d4a4f30fd9140a3e00d06526a7a9f5a6d09c0672f2666aabdc8');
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
PRAGMA application_id = 0;
PRAGMA user_version = 1;
PRAGMA journal_mode = wal;
