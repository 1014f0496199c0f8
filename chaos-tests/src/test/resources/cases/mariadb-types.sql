-- case: MariaDB's own types read as it prints them, by snapshot and by stream, also as keys and from compressed events.
-- sources: mariadb
CREATE TABLE things (id UUID PRIMARY KEY, four INET4, six INET6, doc JSON, note VARCHAR(300) COMPRESSED, body TEXT COMPRESSED CHARSET latin1, raw BLOB COMPRESSED, mood ENUM('why?', '😀', 'b'), tags SET('?', '😀'));
CREATE TABLE hosts (ip INET6 PRIMARY KEY, name VARCHAR(20) COLLATE utf8mb4_uca1400_ai_ci, pad VARCHAR(9) COLLATE utf8mb4_nopad_bin, shape GEOMETRYCOLLECTION);
CREATE TABLE seeds (n INT PRIMARY KEY, id CHAR(36), four VARCHAR(15), six VARCHAR(45));
INSERT INTO seeds VALUES (1, '00000000-0000-0000-0000-000000000000', '0.0.0.0', '::'), (2, '123e4567-e89b-12d3-a456-426655440000', '10.0.0.0', '::1'), (3, 'ffffffff-ffff-ffff-ffff-ffffffffffff', '255.255.255.255', '::ffff:1.2.3.4'), (4, '018f3c2e-7b1a-7000-8000-000000000000', '1.2.3.4', '::1.2.3.4'), (5, '6ccd780c-baba-4026-9564-5b8c65602020', '32.32.32.32', '1:0:2:0:3:0:4:0'), (6, '00000001-0002-1003-8004-000000000005', NULL, '2001:db8:0:0:1:0:0:1'), (7, '10000000-0000-1000-8000-000000000000', '0.0.0.1', '1:2:3:4:5:6:7:8'), (8, '20000000-0000-1000-8000-000000000000', '0.1.0.0', '1::'), (9, '30000000-0000-1000-8000-000000000000', '9.9.9.9', '::fffe:1:2');
INSERT INTO things SELECT id, four, six, '{"b":1,  "a":[1.0]}', REPEAT('é', n * 30), REPEAT('ß', (n - 1) * 500), IF(n = 1, NULL, REPEAT(x'00FF', n * 20)), n % 3 + 1, n % 4 FROM seeds;
INSERT INTO hosts SELECT six, 'Straße', 'a ', NULL FROM seeds;
-- step: start
SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10, GLOBAL binlog_row_metadata = FULL;
CREATE TABLE streamed (id UUID PRIMARY KEY, four INET4, six INET6, doc JSON, note VARCHAR(300) COMPRESSED, body TEXT COMPRESSED=zlib CHARSET latin1, raw BLOB /*M!100301 COMPRESSED*/, mood ENUM('why?', '😀', 'b'), tags SET('?', '😀'));
INSERT INTO streamed SELECT * FROM things;
SET column_compression_zlib_wrap = ON;
UPDATE things SET note = CONCAT(note, '!'), four = '8.8.8.8' WHERE six = '::1';
UPDATE hosts SET shape = ST_GeomFromText('GEOMETRYCOLLECTION(POINT(1 2))'), name = 'x' WHERE ip <> '1::';
DELETE FROM hosts WHERE ip = '::1.2.3.4';
SET GLOBAL log_bin_compress = OFF, GLOBAL binlog_row_metadata = NO_LOG;
-- check: SELECT count(), sum(_version % 2) FROM app.streamed FINAL => 9	0
-- check: SELECT id, four, six, doc FROM app.things FINAL WHERE _version % 2 = 0 => 123e4567-e89b-12d3-a456-426655440000	8.8.8.8	::1	{"b":1,  "a":[1.0]}
-- check: SELECT count() FROM app.hosts FINAL WHERE _version % 2 = 0 => 7
-- step: baton verify
