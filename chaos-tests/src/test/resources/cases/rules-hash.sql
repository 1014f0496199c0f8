-- case: A hashed column is the same from a snapshot and from the stream, and no copy or rename of it arrives in clear.
-- sources: (?!5.7$).*
-- config: tables.h.match=app.people
-- config: tables.h.hash=Mail, born, phone, pay
-- config: hash.salt=s@lt
-- unequal: app.people
-- unequal: app.backup
CREATE TABLE people (mail VARCHAR(40) CHARACTER SET latin1 PRIMARY KEY, born DATE, phone BIGINT UNSIGNED ZEROFILL, pay DECIMAL(8, 2), n INT);
INSERT INTO people VALUES ('zoë@a.org', '1990-02-03', 4711, 0.50, 1), ('gone@a.org', NULL, NULL, NULL, 2);
-- step: start
INSERT INTO people VALUES ('zoë@b.org', '1990-02-03', 4711, 0.50, 3);
DELETE FROM people WHERE n = 2;
-- check: SELECT n, mail = lower(hex(SHA256(concat('s@ltzoë@', if(n = 1, 'a', 'b'), '.org')))), born = lower(hex(SHA256('s@lt1990-02-03'))), phone = lower(hex(SHA256('s@lt4711'))), pay = lower(hex(SHA256('s@lt0.50'))) FROM app.people FINAL ORDER BY n => 1	1	1	1	1 / 3	1	1	1	1
-- step: baton verify
-- clickhouse: INSERT INTO app.people (mail, n, _version) VALUES ('0f', 9, 1)
-- step: baton verify --repair
-- check: SELECT count() FROM app.people FINAL => 2
CREATE TABLE backup AS SELECT n, born FROM people;
-- check: SELECT * FROM app.backup ORDER BY n => 1 / 3
-- check: SELECT count() FROM baton.schema_history WHERE body LIKE '%s@lt%' => 0
