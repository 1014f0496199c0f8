-- case: A target that was tuned by hand goes with its table, halted or not, and comes back with its tuning and the new columns.
-- clickhouse: CREATE DATABASE IF NOT EXISTS app
-- clickhouse: CREATE TABLE app.probes (id Int16, taken DateTime64(0, 'UTC') CODEC(Delta, ZSTD), old Int32, _version UInt64, is_deleted UInt8) ENGINE = ReplacingMergeTree(_version, is_deleted) PARTITION BY toYYYYMM(taken) ORDER BY (taken, id)
-- unequal: app.probes
CREATE TABLE probes (id INT PRIMARY KEY, taken DATETIME NOT NULL, old INT NOT NULL);
INSERT INTO probes VALUES (1, '2025-01-05 06:00:00', 10);
-- step: start
DROP TABLE probes;
-- check: SELECT count() FROM system.tables WHERE database = 'app' AND name = 'probes' => 0
CREATE TABLE probes (id INT PRIMARY KEY, taken DATETIME NOT NULL, fresh INT);
INSERT INTO probes VALUES (2, '2025-02-05 06:00:00', 20);
-- check: SELECT * EXCEPT (_version, is_deleted) FROM app.probes FINAL => 2	2025-02-05 06:00:00	20
-- check: SELECT partition_key, sorting_key, create_table_query LIKE '%`id` Int16%CODEC(Delta%' FROM system.tables WHERE database = 'app' AND name = 'probes' => toYYYYMM(taken)	taken, id	1
-- step: baton verify
ALTER TABLE probes ADD _row_exists INT;
-- problem: TABLE_UNSUPPORTED
DROP TABLE probes;
CREATE TABLE probes (id INT PRIMARY KEY, taken DATETIME NOT NULL);
-- step: sleep 2
-- check: SELECT partition_key, sorting_key FROM system.tables WHERE database = 'app' AND name = 'probes' => toYYYYMM(taken)	taken, id
