-- case: Rules give columns other types, which take each value that stays the same, and refuse any other.
-- config: tables.t.match=app.hits
-- config: tables.t.types.id=UUID
-- config: tables.t.types.raw=UUID
-- config: tables.t.types.ip=IPv6
-- config: tables.t.types.packed=IPv6
-- config: tables.t.types.v4=IPv4
-- config: tables.t.types.bot=Bool
-- config: tables.t.types.kind=Enum
-- config: tables.t.types.land=LowCardinality(String)
-- config: tables.t.types.ms=UInt16
-- config: tables.t.types.seen=DateTime('UTC')
-- config: tables.t.types.doc=JSON
-- config: table.changelog.list=app.hits
-- unequal: app.hits
CREATE TABLE hits (id CHAR(36) PRIMARY KEY, raw BINARY(16), ip VARCHAR(45), packed VARBINARY(16), v4 INT UNSIGNED, bot TINYINT(1) NOT NULL, kind ENUM('get', 'it''s'), land CHAR(2), ms BIGINT, seen DATETIME, doc JSON);
INSERT INTO hits VALUES ('AAAAAAAA-0000-4000-8000-000000000001', UNHEX('00112233445566778899AABBCCDDEE00'), '10.0.0.1', INET6_ATON('10.0.0.2'), 167772163, 1, 'it''s', 'de', 65535, '2025-03-04 05:06:07', '{"on": "2025-03-04 05:06:07.5", "n": [1, 2.5, 1e20], "big": 9007199254740993, "s": "é/\\"\\\\"}');
-- step: start
INSERT INTO hits SELECT 'bbbbbbbb-0000-4000-8000-000000000002', raw, ip, packed, v4, bot, kind, land, ms, seen, doc FROM hits;
INSERT INTO hits (id, bot) VALUES ('cccccccc-0000-4000-8000-000000000003', 0);
-- check: SELECT count(), raw, ip, packed, v4, bot, hex(toString(kind)), land, ms, seen, toString(doc.on) FROM app.hits FINAL WHERE bot GROUP BY ALL => 2	00112233-4455-6677-8899-aabbccddee00	::ffff:10.0.0.1	::ffff:10.0.0.2	10.0.0.3	true	69742773	de	65535	2025-03-04 05:06:07	2025-03-04 05:06:07.5
-- check: SELECT raw, ip, packed, v4, kind, ms, seen, doc FROM app.hits FINAL WHERE NOT bot => \N	\N	\N	\N	\N	\N	\N	\N
-- clickhouse: INSERT INTO app.hits (id, bot, _version) VALUES ('aaaaaaaa-0000-4000-8000-000000000001', 0, 1001), ('dddddddd-0000-4000-8000-000000000004', 0, 1)
-- step: baton verify --repair
-- check: SELECT count(), sum(ms) FROM app.hits FINAL => 3	131070
ALTER TABLE hits MODIFY kind ENUM('get', 'it''s', 'put');
UPDATE hits SET kind = 'put' WHERE NOT bot;
-- check: SELECT kind FROM app.hits FINAL WHERE NOT bot => put
-- step: baton verify
UPDATE hits SET ms = -1 WHERE NOT bot;
-- problem: TARGET_REJECTS
UPDATE hits SET ms = 1, doc = '{"lost": null}' WHERE NOT bot;
-- step: baton resync app.hits
-- problem: TARGET_UNSUITABLE
UPDATE hits SET doc = '{}' WHERE NOT bot;
-- step: baton resync app.hits
-- check: SELECT ms, doc FROM app.hits FINAL WHERE NOT bot => 1	{}
-- step: baton verify
