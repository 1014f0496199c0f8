-- case: A view sees no row again for a resync, a dropped partition, a computed column, a changed key or a swap, and sees once what the binlog lacked.
-- sources: (?!5).*
CREATE TABLE hits (id INT PRIMARY KEY, page VARCHAR(9) NULL, share DOUBLE NOT NULL DEFAULT 0.1)
  PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (2), PARTITION high VALUES LESS THAN MAXVALUE);
-- step: start
-- clickhouse: CREATE TABLE app.hits_seen (id Int64, gone UInt8) ENGINE = MergeTree ORDER BY id
-- clickhouse: CREATE MATERIALIZED VIEW app.hits_view TO app.hits_seen AS SELECT id, is_deleted AS gone FROM app.hits
INSERT INTO hits (id, page) VALUES (1, 'a'), (2, NULL), (3, 'c'), (4, 'd');
-- step: sync
-- step: baton resync app.hits
-- check: SELECT count() FROM app.hits_seen => 4
-- check: SELECT create_table_query LIKE '%deduplication_window%' FROM system.tables WHERE database = 'app' AND name = 'hits_seen' => 1
ALTER TABLE hits DROP PARTITION low;
-- check: SELECT id, gone FROM app.hits_seen ORDER BY id, gone => 1	0 / 1	1 / 2	0 / 3	0 / 4	0
ALTER TABLE hits ADD COLUMN twice INT AS (id * 2) STORED;
-- step: kill leader
-- check: SELECT sum(twice), (SELECT count() FROM app.hits_seen) FROM app.hits FINAL => 18	5
SET sql_log_bin = 0;
UPDATE hits SET page = 'b' WHERE id = 2;
DELETE FROM hits WHERE id = 3;
INSERT INTO hits (id) VALUES (5);
-- step: baton resync app.hits
-- check: SELECT id, count(), sum(gone) FROM app.hits_seen GROUP BY id ORDER BY id => 1	2	1 / 2	2	0 / 3	2	1 / 4	1	0 / 5	1	0
CREATE TABLE _hits_gho (id INT PRIMARY KEY, page VARCHAR(9) NULL, share DOUBLE NOT NULL, twice INT NOT NULL, code CHAR(36) NOT NULL DEFAULT (UUID()));
INSERT INTO _hits_gho (id, page, share, twice) SELECT id, page, share, twice FROM hits;
RENAME TABLE hits TO _hits_del, _hits_gho TO hits;
DROP TABLE _hits_del;
-- check: SELECT count() FROM app.hits_seen => 8
ALTER TABLE hits DROP PRIMARY KEY, ADD COLUMN serial BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY;
-- check: SELECT count() FROM app.hits_seen => 8
INSERT INTO hits (id, share, twice) VALUES (6, 0, 12);
-- check: SELECT count() FROM app.hits_seen => 9
