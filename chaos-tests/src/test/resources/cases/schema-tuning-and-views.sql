-- case: A target keeps its tuning and its views through ALTERs in place, rebuilds, a drop and a resync.
-- sources: (?!5).*
-- config: buffer.flush.time.ms=20
CREATE TABLE sales (id INT PRIMARY KEY, shop VARCHAR(9) NOT NULL, day DATE NOT NULL, cents INT NOT NULL, memo VARCHAR(9), spare INT, seen INT);
INSERT INTO sales VALUES (1, 'north', '2024-01-05', 10, 'a', 1, 1), (2, 'south', '2024-02-05', 20, 'b', 2, 2);
CREATE TABLE huge (id INT PRIMARY KEY);
INSERT INTO huge VALUES (1);
-- unequal: app.sales
-- clickhouse: CREATE DATABASE app ENGINE = Atomic
-- clickhouse: CREATE TABLE app.sales (id Int32, shop LowCardinality(String), day Date32, cents Int64 CODEC(T64, ZSTD(3)), memo Nullable(String), spare Nullable(Int32), seen Nullable(Int32), origin String DEFAULT 'mysql', twice Nullable(Int64) MATERIALIZED cents * 2, ver UInt64, gone UInt8, INDEX by_cents cents TYPE minmax, INDEX by_spare spare TYPE set(9)) ENGINE = ReplacingMergeTree(ver, gone) PARTITION BY toYYYYMM(day) ORDER BY (shop, id) TTL day + INTERVAL 80 YEAR SETTINGS index_granularity = 128
-- clickhouse: CREATE TABLE app.audit (id Int64, memo Nullable(String), seen Nullable(Int32)) ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 1000
-- clickhouse: CREATE MATERIALIZED VIEW app.auditor TO app.audit AS SELECT id, memo, seen FROM app.sales WHERE ver % 2 = 0 AND gone = 0
-- clickhouse: CREATE TABLE app.huge (id Int32, _version UInt64, is_deleted UInt8) ENGINE = ReplacingMergeTree(_version, is_deleted) ORDER BY id
-- clickhouse: INSERT INTO app.huge VALUES (1, 18446744073709551615, 0), (7, 18446744073709551615, 0)
-- step: start
DELETE FROM huge;
INSERT INTO huge VALUES (2);
ALTER TABLE sales RENAME COLUMN memo TO note, DROP spare, DROP seen, RENAME COLUMN cents TO amount;
ALTER TABLE sales MODIFY amount INT;
INSERT INTO sales VALUES (3, 'north', '2024-03-05', NULL, 'c');
-- check: SELECT arraySort(groupArray(name || ' ' || type)) FROM system.columns WHERE database = 'app' AND table = 'sales' AND name IN ('amount', 'note', 'memo', 'spare', 'seen') => ['amount Nullable(Int64)','memo Nullable(String)','note Nullable(String)','seen Nullable(Int32)']
ALTER TABLE sales MODIFY id BIGINT NOT NULL, RENAME COLUMN day TO sold, CHANGE shop store VARCHAR(9), RENAME COLUMN note TO remark;
INSERT INTO sales VALUES (5000000000, NULL, '2024-04-05', 40, 'd');
UPDATE sales SET sold = '2025-01-01', store = 'west' WHERE id = 1;
-- check: SELECT id, store, sold, amount, remark, origin, twice FROM app.sales FINAL WHERE id <> 3 ORDER BY id SETTINGS do_not_merge_across_partitions_select_final = 1 => 1	west	2025-01-01	10	a	mysql	20 / 2	south	2024-02-05	20	b	mysql	40 / 5000000000	\N	2024-04-05	40	d	mysql	80
-- check: SELECT partition_key, sorting_key, engine_full LIKE '%TTL sold + toIntervalYear(80)%index_granularity = 128%' FROM system.tables WHERE database = 'app' AND name = 'sales' => toYYYYMM(sold)	store, id	1
-- check: SELECT name, expr FROM system.data_skipping_indices WHERE database = 'app' => by_cents	amount
-- check: SELECT compression_codec FROM system.columns WHERE database = 'app' AND table = 'sales' AND name = 'amount' => CODEC(T64, ZSTD(3))
ALTER TABLE sales DROP sold, DROP store;
INSERT INTO sales VALUES (6, 60, 'e');
-- step: baton resync app.sales
-- check: SELECT partition_key, sorting_key, engine_full LIKE '%TTL%', (SELECT count() FROM app.sales FINAL) FROM system.tables WHERE database = 'app' AND name = 'sales' => 	id	0	5
DROP TABLE sales;
-- check: SELECT count() FROM app.sales FINAL => 0
CREATE TABLE sales (id BIGINT PRIMARY KEY, remark VARCHAR(9), extra INT);
INSERT INTO sales VALUES (7, 'f', 1);
-- check: SELECT id, remark, extra FROM app.sales FINAL => 7	f	1
-- check: SELECT id, memo FROM app.audit ORDER BY id => 1	a / 3	c / 6	e / 7	f / 5000000000	d
