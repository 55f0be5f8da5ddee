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
INSERT INTO "actions" VALUES(1,'01a2cae1-2c04-76a4-993f-eaf44680404e','shop','ShoutAction',NULL,NULL,NULL,'completed',0,1.79870008422872638702e+09,NULL,NULL,NULL,1.79870008423961544037e+09,'{"seq":1,"id":"01a2cae1-2c04-76a4-993f-eaf44680404e","iri":"urn:uuid:01a2cae1-2c04-76a4-993f-eaf44680404e","queue":"ShoutAction","digest":"fa508277892d1465e2929c1ae38c99131b7d792eccaec445198adfedbc4d1452","submitted_at":1798700084.2287264,"phase":"completed","ready_at":1798700084.2287264,"owner":"shop","has_handled":true,"attempt":1,"started_at":1798700084.2313485,"ended_at":1798700084.2396154,"progress":100,"progress_events":3,"output_size":10,"last_event":7}');
INSERT INTO "actions" VALUES(2,'01a2cae1-2c12-734d-9044-dd2d9fc77b4b','shop','RefundAction',NULL,NULL,NULL,'completed',0,1.79870008424256277084e+09,NULL,NULL,NULL,1.79870008424411582947e+09,'{"seq":2,"id":"01a2cae1-2c12-734d-9044-dd2d9fc77b4b","iri":"urn:refund:1","queue":"RefundAction","digest":"77c8374b0957954991f5e4b12ecd628c47750f6deb3de4e63eccbc39a7edc2e5","submitted_at":1798700084.2425628,"phase":"completed","ready_at":1798700084.2425628,"owner":"shop","has_handled":true,"attempt":1,"started_at":1798700084.2441158,"ended_at":1798700084.2441158,"progress":100,"last_event":10}');
INSERT INTO "actions" VALUES(3,'01a2cae1-2c16-7c70-a14c-49b2fff19c92','shop','RefundAction',NULL,NULL,NULL,'failed',0,1.79870008424704360962e+09,NULL,NULL,NULL,1.7987000842494571209e+09,'{"seq":3,"id":"01a2cae1-2c16-7c70-a14c-49b2fff19c92","iri":"urn:uuid:01a2cae1-2c16-7c70-a14c-49b2fff19c92","queue":"RefundAction","digest":"d7af3bcf661d047c6306e3508aa0f6640d8a949f4d5aded2f23fd56716b46ba6","submitted_at":1798700084.2470436,"phase":"failed","ready_at":1798700084.2470436,"owner":"shop","attempt":1,"failures":1,"started_at":1798700084.2494571,"ended_at":1798700084.2494571,"error":"{\"@type\":\"Error\",\"name\":\"Abort\",\"description\":\"there is no such order\",\"stack\":\"Traceback (most recent call last):\\n  File \\\"/tmp/tmpskc43fqx/tasks.py\\\", line 20, in refund\\n    raise Abort(\\\"there is no such order\\\")\\nactiond.sdk.errors.Abort: there is no such order\\n\"}","last_event":13}');
INSERT INTO "actions" VALUES(4,'01a2cae1-2c1b-7012-beeb-64e499f7ed81','shop','RefundAction',NULL,NULL,NULL,'canceled',0,4922899200.0,NULL,NULL,NULL,1.79870008426004242897e+09,'{"seq":4,"id":"01a2cae1-2c1b-7012-beeb-64e499f7ed81","iri":"urn:uuid:01a2cae1-2c1b-7012-beeb-64e499f7ed81","queue":"RefundAction","digest":"a2b86d59ccd71e7e3ed44f0a139400e38774da6adee78853e3cae9f0f7a3c5f2","submitted_at":1798700084.251819,"phase":"canceled","ready_at":4922899200.0,"owner":"shop","dispatch":{"sent":"{\"notBefore\":\"2126-01-01T00:00:00Z\"}","not_before":4922899200.0},"ended_at":1798700084.2600424,"cancel_requested":true,"last_event":19}');
INSERT INTO "actions" VALUES(5,'01a2cae1-2c1d-7b79-8872-19f3e6c306fa','shop','RefundAction',NULL,NULL,NULL,'delayed',0,4922899200.0,NULL,'three',NULL,NULL,'{"seq":5,"id":"01a2cae1-2c1d-7b79-8872-19f3e6c306fa","iri":"urn:uuid:01a2cae1-2c1d-7b79-8872-19f3e6c306fa","queue":"RefundAction","digest":"4e365fe142d580dfc0d70139b61633baaebfd3f20c7cbeb3fb61bfe553cab846","submitted_at":1798700084.253888,"phase":"delayed","ready_at":4922899200.0,"owner":"shop","dispatch":{"sent":"{\"notBefore\":\"2126-01-01T00:00:00Z\",\"dedupKey\":\"three\"}","not_before":4922899200.0,"dedup_key":"three"},"last_event":15}');
INSERT INTO "actions" VALUES(6,'01a2cae1-2c1f-7267-bbd4-1ade4869e543','shop','RemindAction',NULL,NULL,NULL,'delayed',0,4.9523000842575006485e+09,NULL,NULL,NULL,NULL,'{"seq":6,"id":"01a2cae1-2c1f-7267-bbd4-1ade4869e543","iri":"urn:uuid:01a2cae1-2c1f-7267-bbd4-1ade4869e543","queue":"RemindAction","digest":"a3b88fe26076517e2bcb5e5d1596b485792ee6b2bcc5f41bce494712929e380b","submitted_at":1798700084.255813,"phase":"delayed","ready_at":4952300084.257501,"owner":"shop","has_state":true,"attempt":1,"started_at":1798700084.2568274,"last_event":18}');
INSERT INTO "actions" VALUES(7,'01a2cae1-2c29-7ebb-aaba-0c0edc432941','shop','RefundAction',NULL,NULL,NULL,'ready',0,1.79870008426573777199e+09,NULL,NULL,NULL,NULL,'{"seq":7,"id":"01a2cae1-2c29-7ebb-aaba-0c0edc432941","iri":"urn:refund:4","queue":"RefundAction","digest":"8d3e8377be79628fea550cc51a51e5820a7191edbb51d4fb56e132ce1c22e6b0","submitted_at":1798700084.2657378,"phase":"ready","ready_at":1798700084.2657378,"owner":"shop","awaited":true,"last_event":20}');
INSERT INTO "actions" VALUES(8,'01a2cae1-2c2b-774d-858d-e5bbbbdd294f','shop','RefundAction',NULL,NULL,NULL,'ready',0,1.79870008426751971245e+09,NULL,NULL,NULL,NULL,'{"seq":8,"id":"01a2cae1-2c2b-774d-858d-e5bbbbdd294f","iri":"urn:uuid:01a2cae1-2c2b-774d-858d-e5bbbbdd294f","queue":"RefundAction","digest":"71bb0913bfa5b07cabaf82cb3171aa116a720327052194b47329be61b0b26660","submitted_at":1798700084.2675197,"phase":"ready","ready_at":1798700084.2675197,"owner":"shop","last_event":21}');
INSERT INTO "actions" VALUES(9,'01a2cae1-2c2d-704a-af41-f4a709e5e1cc','shop','RefundAction',NULL,NULL,NULL,'blocked',0,1.79870008426955628395e+09,NULL,NULL,NULL,NULL,'{"seq":9,"id":"01a2cae1-2c2d-704a-af41-f4a709e5e1cc","iri":"urn:uuid:01a2cae1-2c2d-704a-af41-f4a709e5e1cc","queue":"RefundAction","digest":"0ba50624c0918d050d4d1ca6f5fb4f3eefc96b898d594b22e62faa1a0e4c91b2","submitted_at":1798700084.2695563,"phase":"blocked","ready_at":1798700084.2695563,"owner":"shop","dispatch":{"sent":"{\"after\":[\"urn:refund:4\"]}","after":["urn:refund:4"]},"dependencies":1,"blockers":1,"last_event":22}');
INSERT INTO "actions" VALUES(10,'01a2cae1-2c31-7e32-9051-7bb1cc1259f9','shop','ShoutAction',NULL,NULL,NULL,'ready',0,1.79870008427374410629e+09,NULL,NULL,NULL,NULL,'{"seq":10,"id":"01a2cae1-2c31-7e32-9051-7bb1cc1259f9","iri":"urn:uuid:01a2cae1-2c31-7e32-9051-7bb1cc1259f9","queue":"ShoutAction","digest":"2142d2ecfce884c9a0f18b9ba39858743892327362c43453b34d937944ad7d26","submitted_at":1798700084.273744,"phase":"ready","ready_at":1798700084.273744,"owner":"shop","last_event":23}');
INSERT INTO "actions" VALUES(11,'01a2cae1-2c33-7716-8f16-7e76e56e4a05','shop','SettleAction',NULL,NULL,NULL,'blocked',0,1.79870008427711892128e+09,NULL,NULL,NULL,NULL,'{"seq":11,"id":"01a2cae1-2c33-7716-8f16-7e76e56e4a05","iri":"urn:uuid:01a2cae1-2c33-7716-8f16-7e76e56e4a05","queue":"SettleAction","digest":"73f7f74d3fb0fe76c232f968656801febb68a4a6bec678f0e157e2cd777aac5d","submitted_at":1798700084.2758074,"phase":"blocked","ready_at":1798700084.277119,"owner":"shop","has_state":true,"has_next":true,"dependencies":2,"blockers":2,"deferred_at":1798700084.277119,"attempt":1,"started_at":1798700084.277119,"progress":0,"progress_events":1,"last_event":29}');
INSERT INTO "actions" VALUES(12,'01a2cae1-2c35-7698-b543-cf77569eeec3','shop','RefundAction',NULL,NULL,'urn:uuid:01a2cae1-2c33-7716-8f16-7e76e56e4a05','ready',0,1.79870008427711892128e+09,NULL,NULL,NULL,NULL,'{"seq":12,"id":"01a2cae1-2c35-7698-b543-cf77569eeec3","iri":"urn:uuid:01a2cae1-2c34-7121-9b11-0921b631d0e8","queue":"RefundAction","digest":"001ce1b4d75cba5d814b50658dfe3db5640a15bf03e859bf95abd9140f0e0aa2","submitted_at":1798700084.277119,"phase":"ready","ready_at":1798700084.277119,"owner":"shop","parent":"urn:uuid:01a2cae1-2c33-7716-8f16-7e76e56e4a05","awaited":true,"last_event":26}');
INSERT INTO "actions" VALUES(13,'01a2cae1-2c35-7eea-bb45-5f471a7e5694','shop','RefundAction',NULL,NULL,'urn:uuid:01a2cae1-2c33-7716-8f16-7e76e56e4a05','ready',0,1.79870008427711892128e+09,NULL,NULL,NULL,NULL,'{"seq":13,"id":"01a2cae1-2c35-7eea-bb45-5f471a7e5694","iri":"urn:uuid:01a2cae1-2c34-7802-ab5f-7fad8803cc73","queue":"RefundAction","digest":"3e265a542ec8f57ad6df6c7757702a83076ca38f3eb07ca5bbff230c298ecab5","submitted_at":1798700084.277119,"phase":"ready","ready_at":1798700084.277119,"owner":"shop","parent":"urn:uuid:01a2cae1-2c33-7716-8f16-7e76e56e4a05","awaited":true,"last_event":27}');
INSERT INTO "actions" VALUES(14,'01a2cae1-2c38-7630-8eae-399ae8b0e02a','shop','ExportAction',NULL,NULL,NULL,'ready',0,1.79870008428063797951e+09,NULL,NULL,NULL,NULL,'{"seq":14,"id":"01a2cae1-2c38-7630-8eae-399ae8b0e02a","iri":"urn:uuid:01a2cae1-2c38-7630-8eae-399ae8b0e02a","queue":"ExportAction","digest":"1e7d657c42a08fccbecd63ccc8b2819f92360c5809d64f61974913be43e5b849","submitted_at":1798700084.280638,"phase":"ready","ready_at":1798700084.280638,"owner":"shop","has_state":true,"attempt":1,"started_at":1798700084.2823617,"progress_events":1,"last_event":33}');
CREATE TABLE blob_uses (
    action INTEGER NOT NULL,
    blob TEXT NOT NULL,
    PRIMARY KEY (action, blob)
);
INSERT INTO "blob_uses" VALUES(1,'23b1fa5e95de7f3c56f4c88e4393e47b');
INSERT INTO "blob_uses" VALUES(1,'165e5b59912ef059170ba39f0fe2876a');
INSERT INTO "blob_uses" VALUES(10,'1dead148c4cb1bd5595ec344f08f22ef');
INSERT INTO "blob_uses" VALUES(14,'1c223ec4044900569d396eef81e1cca5');
CREATE TABLE blobs (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    encoding_format TEXT NOT NULL,
    size INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    unused_since REAL -- only while no action names it
);
INSERT INTO "blobs" VALUES('23b1fa5e95de7f3c56f4c88e4393e47b','shop','quiet.txt','text/plain',5,'2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824',NULL);
INSERT INTO "blobs" VALUES('165e5b59912ef059170ba39f0fe2876a','shop','loud.txt','text/plain',5,'3733cd977ff8eb18b987357e22ced99f46097f31ecb239e878ae63760e83e4d5',NULL);
INSERT INTO "blobs" VALUES('1dead148c4cb1bd5595ec344f08f22ef','shop','later.txt','text/plain',5,'1d9283d848ea941ace1fe0d2378ef8b70056a0d4d1648b95a322d90163e78285',NULL);
INSERT INTO "blobs" VALUES('1c223ec4044900569d396eef81e1cca5','shop','part.txt','text/plain',11,'070fbb7e9f8a41e70d6b3b651c2a81ceba2e8ed7abf1c09c59003396348e51cc',NULL);
INSERT INTO "blobs" VALUES('81a241943bb4845b9379dcbdd10028e6','shop','unused.txt','text/plain',6,'febe1d741b49e5a9c31526728d8c5134a803adfc4c04c4f052673722ed85597e',1.79870008430263400078e+09);
CREATE TABLE counters (
    last_seq INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    last_token INTEGER NOT NULL,
    forgotten_event INTEGER NOT NULL -- retention has removed events up to this id
);
INSERT INTO "counters" VALUES(15,33,6,0);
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
INSERT INTO "counts" VALUES('RefundAction','failed',1);
INSERT INTO "counts" VALUES('RefundAction','delayed',1);
INSERT INTO "counts" VALUES('RemindAction','assigned',0);
INSERT INTO "counts" VALUES('RemindAction','active',0);
INSERT INTO "counts" VALUES('RemindAction','delayed',1);
INSERT INTO "counts" VALUES('RefundAction','canceled',1);
INSERT INTO "counts" VALUES('RefundAction','ready',4);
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
CREATE TABLE dependencies (
    action INTEGER NOT NULL,
    position INTEGER NOT NULL,
    needs INTEGER NOT NULL,
    PRIMARY KEY (action, position)
);
INSERT INTO "dependencies" VALUES(9,0,7);
INSERT INTO "dependencies" VALUES(11,0,12);
INSERT INTO "dependencies" VALUES(11,1,13);
CREATE TABLE documents (
    action INTEGER PRIMARY KEY,
    body TEXT NOT NULL,
    state TEXT,
    next TEXT
);
INSERT INTO "documents" VALUES(1,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c04-76a4-993f-eaf44680404e","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/23b1fa5e95de7f3c56f4c88e4393e47b","name":"quiet.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"}}',NULL,NULL);
INSERT INTO "documents" VALUES(2,'{"@context":"https://schema.org","@id":"urn:refund:1","@type":"RefundAction","order":1,"name":"\u0000\u00e9"}',NULL,NULL);
INSERT INTO "documents" VALUES(3,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c16-7c70-a14c-49b2fff19c92","@type":"RefundAction","order":0}',NULL,NULL);
INSERT INTO "documents" VALUES(4,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c1b-7012-beeb-64e499f7ed81","@type":"RefundAction","order":2}',NULL,NULL);
INSERT INTO "documents" VALUES(5,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c1d-7b79-8872-19f3e6c306fa","@type":"RefundAction","order":3}',NULL,NULL);
INSERT INTO "documents" VALUES(6,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c1f-7267-bbd4-1ade4869e543","@type":"RemindAction"}','"reminded once"',NULL);
INSERT INTO "documents" VALUES(7,'{"@context":"https://schema.org","@id":"urn:refund:4","@type":"RefundAction","order":4,"amount":5}',NULL,NULL);
INSERT INTO "documents" VALUES(8,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c2b-774d-858d-e5bbbbdd294f","@type":"RefundAction","order":5,"amount":6,"coupon":"SPRING"}',NULL,NULL);
INSERT INTO "documents" VALUES(9,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c2d-704a-af41-f4a709e5e1cc","@type":"RefundAction","order":6}',NULL,NULL);
INSERT INTO "documents" VALUES(10,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c31-7e32-9051-7bb1cc1259f9","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/1dead148c4cb1bd5595ec344f08f22ef","name":"later.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"1d9283d848ea941ace1fe0d2378ef8b70056a0d4d1648b95a322d90163e78285"}}',NULL,NULL);
INSERT INTO "documents" VALUES(11,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c33-7716-8f16-7e76e56e4a05","@type":"SettleAction","orders":[7,8]}','"refunding"','["urn:uuid:01a2cae1-2c34-7121-9b11-0921b631d0e8","urn:uuid:01a2cae1-2c34-7802-ab5f-7fad8803cc73"]');
INSERT INTO "documents" VALUES(12,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c34-7121-9b11-0921b631d0e8","@type":"RefundAction","order":7}',NULL,NULL);
INSERT INTO "documents" VALUES(13,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c34-7802-ab5f-7fad8803cc73","@type":"RefundAction","order":8}',NULL,NULL);
INSERT INTO "documents" VALUES(14,'{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c38-7630-8eae-399ae8b0e02a","@type":"ExportAction"}','{"page":3,"part":{"@type":"MediaObject","contentUrl":"/blobs/1c223ec4044900569d396eef81e1cca5","name":"part.txt","encodingFormat":"text/plain","contentSize":11,"sha256":"070fbb7e9f8a41e70d6b3b651c2a81ceba2e8ed7abf1c09c59003396348e51cc"}}',NULL);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL,
    kind TEXT NOT NULL, -- status, final, progress or output
    data TEXT NOT NULL,
    body TEXT, -- the handled action
    CHECK (body IS NULL OR kind = 'final')
);
INSERT INTO "events" VALUES(1,1,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c04-76a4-993f-eaf44680404e","url":"/actions/01a2cae1-2c04-76a4-993f-eaf44680404e","eventsUrl":"/actions/01a2cae1-2c04-76a4-993f-eaf44680404e/events","queue":"ShoutAction","attempt":0,"submitTime":"2026-12-31T06:54:44.228Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(2,1,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:44.231Z","execution":{"id":"01a2cae1-2c04-76a4-993f-eaf44680404e","url":"/actions/01a2cae1-2c04-76a4-993f-eaf44680404e","eventsUrl":"/actions/01a2cae1-2c04-76a4-993f-eaf44680404e/events","queue":"ShoutAction","attempt":1,"submitTime":"2026-12-31T06:54:44.228Z"}',NULL);
INSERT INTO "events" VALUES(3,1,'progress','{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2cae1-2c08-71d8-ad7d-d067353e73b2","about":"urn:uuid:01a2cae1-2c04-76a4-993f-eaf44680404e","description":"shouting","startDate":"2026-12-31T06:54:44.232Z"}',NULL);
INSERT INTO "events" VALUES(4,1,'progress','{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2cae1-2c08-71d8-ad7d-d067353e73b2","about":"urn:uuid:01a2cae1-2c04-76a4-993f-eaf44680404e","description":"shouting","startDate":"2026-12-31T06:54:44.232Z","progress":{"@type":"QuantitativeValue","value":50,"unitText":"%"}}',NULL);
INSERT INTO "events" VALUES(5,1,'output','{"about":"urn:uuid:01a2cae1-2c04-76a4-993f-eaf44680404e","attempt":1,"chunks":["\u00e9"]}',NULL);
INSERT INTO "events" VALUES(6,1,'progress','{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2cae1-2c08-71d8-ad7d-d067353e73b2","about":"urn:uuid:01a2cae1-2c04-76a4-993f-eaf44680404e","description":"shouting","startDate":"2026-12-31T06:54:44.232Z","endDate":"2026-12-31T06:54:44.233Z","progress":{"@type":"QuantitativeValue","value":50,"unitText":"%"}}',NULL);
INSERT INTO "events" VALUES(7,1,'final','"actionStatus":"CompletedActionStatus","startTime":"2026-12-31T06:54:44.231Z","endTime":"2026-12-31T06:54:44.239Z","execution":{"id":"01a2cae1-2c04-76a4-993f-eaf44680404e","url":"/actions/01a2cae1-2c04-76a4-993f-eaf44680404e","eventsUrl":"/actions/01a2cae1-2c04-76a4-993f-eaf44680404e/events","queue":"ShoutAction","attempt":1,"submitTime":"2026-12-31T06:54:44.228Z","progress":100}','{"@context":"https://schema.org","@id":"urn:uuid:01a2cae1-2c04-76a4-993f-eaf44680404e","@type":"ShoutAction","object":{"@type":"MediaObject","contentUrl":"/blobs/23b1fa5e95de7f3c56f4c88e4393e47b","name":"quiet.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"},"result":{"@type":"MediaObject","contentUrl":"/blobs/165e5b59912ef059170ba39f0fe2876a","name":"loud.txt","encodingFormat":"text/plain","contentSize":5,"sha256":"3733cd977ff8eb18b987357e22ced99f46097f31ecb239e878ae63760e83e4d5"}}');
INSERT INTO "events" VALUES(8,2,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c12-734d-9044-dd2d9fc77b4b","url":"/actions/01a2cae1-2c12-734d-9044-dd2d9fc77b4b","eventsUrl":"/actions/01a2cae1-2c12-734d-9044-dd2d9fc77b4b/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:44.242Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(9,2,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:44.244Z","execution":{"id":"01a2cae1-2c12-734d-9044-dd2d9fc77b4b","url":"/actions/01a2cae1-2c12-734d-9044-dd2d9fc77b4b","eventsUrl":"/actions/01a2cae1-2c12-734d-9044-dd2d9fc77b4b/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T06:54:44.242Z"}',NULL);
INSERT INTO "events" VALUES(10,2,'final','"actionStatus":"CompletedActionStatus","startTime":"2026-12-31T06:54:44.244Z","endTime":"2026-12-31T06:54:44.244Z","execution":{"id":"01a2cae1-2c12-734d-9044-dd2d9fc77b4b","url":"/actions/01a2cae1-2c12-734d-9044-dd2d9fc77b4b","eventsUrl":"/actions/01a2cae1-2c12-734d-9044-dd2d9fc77b4b/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T06:54:44.242Z","progress":100}','{"@context":"https://schema.org","@id":"urn:refund:1","@type":"RefundAction","order":1,"name":"\u0000\u00e9","result":{"order":1,"amount":null}}');
INSERT INTO "events" VALUES(11,3,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c16-7c70-a14c-49b2fff19c92","url":"/actions/01a2cae1-2c16-7c70-a14c-49b2fff19c92","eventsUrl":"/actions/01a2cae1-2c16-7c70-a14c-49b2fff19c92/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:44.247Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(12,3,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:44.249Z","execution":{"id":"01a2cae1-2c16-7c70-a14c-49b2fff19c92","url":"/actions/01a2cae1-2c16-7c70-a14c-49b2fff19c92","eventsUrl":"/actions/01a2cae1-2c16-7c70-a14c-49b2fff19c92/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T06:54:44.247Z"}',NULL);
INSERT INTO "events" VALUES(13,3,'final','"actionStatus":"FailedActionStatus","startTime":"2026-12-31T06:54:44.249Z","endTime":"2026-12-31T06:54:44.249Z","error":{"@type":"Error","name":"Abort","description":"there is no such order","stack":"Traceback (most recent call last):\n  File \"/tmp/tmpskc43fqx/tasks.py\", line 20, in refund\n    raise Abort(\"there is no such order\")\nactiond.sdk.errors.Abort: there is no such order\n"},"execution":{"id":"01a2cae1-2c16-7c70-a14c-49b2fff19c92","url":"/actions/01a2cae1-2c16-7c70-a14c-49b2fff19c92","eventsUrl":"/actions/01a2cae1-2c16-7c70-a14c-49b2fff19c92/events","queue":"RefundAction","attempt":1,"submitTime":"2026-12-31T06:54:44.247Z"}',NULL);
INSERT INTO "events" VALUES(14,4,'status','"dispatch":{"notBefore":"2126-01-01T00:00:00Z"},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c1b-7012-beeb-64e499f7ed81","url":"/actions/01a2cae1-2c1b-7012-beeb-64e499f7ed81","eventsUrl":"/actions/01a2cae1-2c1b-7012-beeb-64e499f7ed81/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:44.251Z","waitingFor":"time","notBefore":"2126-01-01T00:00:00.000Z"}',NULL);
INSERT INTO "events" VALUES(15,5,'status','"dispatch":{"notBefore":"2126-01-01T00:00:00Z","dedupKey":"three"},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c1d-7b79-8872-19f3e6c306fa","url":"/actions/01a2cae1-2c1d-7b79-8872-19f3e6c306fa","eventsUrl":"/actions/01a2cae1-2c1d-7b79-8872-19f3e6c306fa/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:44.253Z","waitingFor":"time","notBefore":"2126-01-01T00:00:00.000Z"}',NULL);
INSERT INTO "events" VALUES(16,6,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c1f-7267-bbd4-1ade4869e543","url":"/actions/01a2cae1-2c1f-7267-bbd4-1ade4869e543","eventsUrl":"/actions/01a2cae1-2c1f-7267-bbd4-1ade4869e543/events","queue":"RemindAction","attempt":0,"submitTime":"2026-12-31T06:54:44.255Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(17,6,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:44.256Z","execution":{"id":"01a2cae1-2c1f-7267-bbd4-1ade4869e543","url":"/actions/01a2cae1-2c1f-7267-bbd4-1ade4869e543","eventsUrl":"/actions/01a2cae1-2c1f-7267-bbd4-1ade4869e543/events","queue":"RemindAction","attempt":1,"submitTime":"2026-12-31T06:54:44.255Z"}',NULL);
INSERT INTO "events" VALUES(18,6,'status','"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T06:54:44.256Z","execution":{"id":"01a2cae1-2c1f-7267-bbd4-1ade4869e543","url":"/actions/01a2cae1-2c1f-7267-bbd4-1ade4869e543","eventsUrl":"/actions/01a2cae1-2c1f-7267-bbd4-1ade4869e543/events","queue":"RemindAction","attempt":1,"submitTime":"2026-12-31T06:54:44.255Z","waitingFor":"time","notBefore":"2126-12-07T06:54:44.257Z"}',NULL);
INSERT INTO "events" VALUES(19,4,'final','"dispatch":{"notBefore":"2126-01-01T00:00:00Z"},"actionStatus":"CanceledActionStatus","endTime":"2026-12-31T06:54:44.260Z","execution":{"id":"01a2cae1-2c1b-7012-beeb-64e499f7ed81","url":"/actions/01a2cae1-2c1b-7012-beeb-64e499f7ed81","eventsUrl":"/actions/01a2cae1-2c1b-7012-beeb-64e499f7ed81/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:44.251Z","cancelRequested":true}',NULL);
INSERT INTO "events" VALUES(20,7,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c29-7ebb-aaba-0c0edc432941","url":"/actions/01a2cae1-2c29-7ebb-aaba-0c0edc432941","eventsUrl":"/actions/01a2cae1-2c29-7ebb-aaba-0c0edc432941/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:44.265Z","waitingFor":"resume"}',NULL);
INSERT INTO "events" VALUES(21,8,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c2b-774d-858d-e5bbbbdd294f","url":"/actions/01a2cae1-2c2b-774d-858d-e5bbbbdd294f","eventsUrl":"/actions/01a2cae1-2c2b-774d-858d-e5bbbbdd294f/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:44.267Z","waitingFor":"resume"}',NULL);
INSERT INTO "events" VALUES(22,9,'status','"dispatch":{"after":["urn:refund:4"]},"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c2d-704a-af41-f4a709e5e1cc","url":"/actions/01a2cae1-2c2d-704a-af41-f4a709e5e1cc","eventsUrl":"/actions/01a2cae1-2c2d-704a-af41-f4a709e5e1cc/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:44.269Z","waitingFor":"actions"}',NULL);
INSERT INTO "events" VALUES(23,10,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c31-7e32-9051-7bb1cc1259f9","url":"/actions/01a2cae1-2c31-7e32-9051-7bb1cc1259f9","eventsUrl":"/actions/01a2cae1-2c31-7e32-9051-7bb1cc1259f9/events","queue":"ShoutAction","attempt":0,"submitTime":"2026-12-31T06:54:44.273Z","waitingFor":"resume"}',NULL);
INSERT INTO "events" VALUES(24,11,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c33-7716-8f16-7e76e56e4a05","url":"/actions/01a2cae1-2c33-7716-8f16-7e76e56e4a05","eventsUrl":"/actions/01a2cae1-2c33-7716-8f16-7e76e56e4a05/events","queue":"SettleAction","attempt":0,"submitTime":"2026-12-31T06:54:44.275Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(25,11,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:44.277Z","execution":{"id":"01a2cae1-2c33-7716-8f16-7e76e56e4a05","url":"/actions/01a2cae1-2c33-7716-8f16-7e76e56e4a05","eventsUrl":"/actions/01a2cae1-2c33-7716-8f16-7e76e56e4a05/events","queue":"SettleAction","attempt":1,"submitTime":"2026-12-31T06:54:44.275Z"}',NULL);
INSERT INTO "events" VALUES(26,12,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c35-7698-b543-cf77569eeec3","url":"/actions/01a2cae1-2c35-7698-b543-cf77569eeec3","eventsUrl":"/actions/01a2cae1-2c35-7698-b543-cf77569eeec3/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:44.277Z","waitingFor":"resume","parent":"urn:uuid:01a2cae1-2c33-7716-8f16-7e76e56e4a05"}',NULL);
INSERT INTO "events" VALUES(27,13,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c35-7eea-bb45-5f471a7e5694","url":"/actions/01a2cae1-2c35-7eea-bb45-5f471a7e5694","eventsUrl":"/actions/01a2cae1-2c35-7eea-bb45-5f471a7e5694/events","queue":"RefundAction","attempt":0,"submitTime":"2026-12-31T06:54:44.277Z","waitingFor":"resume","parent":"urn:uuid:01a2cae1-2c33-7716-8f16-7e76e56e4a05"}',NULL);
INSERT INTO "events" VALUES(28,11,'status','"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T06:54:44.277Z","execution":{"id":"01a2cae1-2c33-7716-8f16-7e76e56e4a05","url":"/actions/01a2cae1-2c33-7716-8f16-7e76e56e4a05","eventsUrl":"/actions/01a2cae1-2c33-7716-8f16-7e76e56e4a05/events","queue":"SettleAction","attempt":1,"submitTime":"2026-12-31T06:54:44.275Z","waitingFor":"actions","next":["urn:uuid:01a2cae1-2c34-7121-9b11-0921b631d0e8","urn:uuid:01a2cae1-2c34-7802-ab5f-7fad8803cc73"]}',NULL);
INSERT INTO "events" VALUES(29,11,'progress','{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2cae1-2c33-7716-8f16-7e76e56e4a05#after-attempt-1","about":"urn:uuid:01a2cae1-2c33-7716-8f16-7e76e56e4a05","description":"waiting for 2 actions","startDate":"2026-12-31T06:54:44.277Z","progress":{"@type":"QuantitativeValue","value":0,"unitText":"%"}}',NULL);
INSERT INTO "events" VALUES(30,14,'status','"actionStatus":"PotentialActionStatus","execution":{"id":"01a2cae1-2c38-7630-8eae-399ae8b0e02a","url":"/actions/01a2cae1-2c38-7630-8eae-399ae8b0e02a","eventsUrl":"/actions/01a2cae1-2c38-7630-8eae-399ae8b0e02a/events","queue":"ExportAction","attempt":0,"submitTime":"2026-12-31T06:54:44.280Z","waitingFor":"worker"}',NULL);
INSERT INTO "events" VALUES(31,14,'status','"actionStatus":"ActiveActionStatus","startTime":"2026-12-31T06:54:44.282Z","execution":{"id":"01a2cae1-2c38-7630-8eae-399ae8b0e02a","url":"/actions/01a2cae1-2c38-7630-8eae-399ae8b0e02a","eventsUrl":"/actions/01a2cae1-2c38-7630-8eae-399ae8b0e02a/events","queue":"ExportAction","attempt":1,"submitTime":"2026-12-31T06:54:44.280Z"}',NULL);
INSERT INTO "events" VALUES(32,14,'progress','{"@context":"https://schema.org","@type":"ProgressEvent","@id":"urn:uuid:01a2cae1-2c3d-7a43-9446-5c9c665b39e9","about":"urn:uuid:01a2cae1-2c38-7630-8eae-399ae8b0e02a","description":"saved","startDate":"2026-12-31T06:54:44.285Z","progress":{"@type":"QuantitativeValue","value":30,"unitText":"%"}}',NULL);
INSERT INTO "events" VALUES(33,14,'status','"actionStatus":"PotentialActionStatus","startTime":"2026-12-31T06:54:44.282Z","execution":{"id":"01a2cae1-2c38-7630-8eae-399ae8b0e02a","url":"/actions/01a2cae1-2c38-7630-8eae-399ae8b0e02a","eventsUrl":"/actions/01a2cae1-2c38-7630-8eae-399ae8b0e02a/events","queue":"ExportAction","attempt":1,"submitTime":"2026-12-31T06:54:44.280Z","waitingFor":"resume"}',NULL);
CREATE TABLE keys (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('operator', 'client')),
    created_at REAL NOT NULL,
    revoked_at REAL
);
INSERT INTO "keys" VALUES('10dc3aa6ad4b1d32860cead7dc8ca2414cb3e02eaf2b9d56c07f6882c7fa3e24','ops','operator',1.79870008209454464912e+09,NULL);
INSERT INTO "keys" VALUES('1c54d02424784db9ea5491fb2099659ff545966bc1d0895ffe4b3bbdf82350e6','shop','client',1.79870008245436024666e+09,NULL);
INSERT INTO "keys" VALUES('f1d619301854c2159220c5624c3b532854a281c5a66936e82016cfd5c8e5da2b','other','client',1.79870008281403064728e+09,NULL);
INSERT INTO "keys" VALUES('0805da9ef05340bd856a010eb29f8c35fe9727251a8f916c81abadee754a416b','revoked','client',1.79870008317268252373e+09,1.79870008353466391563e+09);
CREATE TABLE names (
    iri TEXT NOT NULL,
    owner TEXT NOT NULL,
    action INTEGER NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (iri, owner)
);
INSERT INTO "names" VALUES('urn:refund:1','shop',2,'77c8374b0957954991f5e4b12ecd628c47750f6deb3de4e63eccbc39a7edc2e5');
INSERT INTO "names" VALUES('urn:refund:4','shop',7,'8d3e8377be79628fea550cc51a51e5820a7191edbb51d4fb56e132ce1c22e6b0');
INSERT INTO "names" VALUES('urn:uuid:01a2cae1-2c34-7121-9b11-0921b631d0e8','shop',12,'001ce1b4d75cba5d814b50658dfe3db5640a15bf03e859bf95abd9140f0e0aa2');
INSERT INTO "names" VALUES('urn:uuid:01a2cae1-2c34-7802-ab5f-7fad8803cc73','shop',13,'3e265a542ec8f57ad6df6c7757702a83076ca38f3eb07ca5bbff230c298ecab5');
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
CREATE TABLE schedules (
    name TEXT PRIMARY KEY,
    schedule TEXT NOT NULL
);
INSERT INTO "schedules" VALUES('rarely','{"schedule":{"action":"{\"@type\":\"RefundAction\",\"order\":9}","every":3153600000.0},"handle":-15,"next_tick":4952300084.305067,"owner":"ops"}');
CREATE TABLE token_secret (
    secret TEXT NOT NULL
);
INSERT INTO "token_secret" VALUES('6639eeabfb93d212149ceb8548821301f0a60fc5a70dcf8c83cd01c99e8a5bd6');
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
