-- case: A transaction of many batches arrives whole and once, also for a materialized view, though leaders die inside it.
-- config: buffer.max.records=2000
CREATE TABLE ledger (id INT PRIMARY KEY, cents INT NOT NULL);
CREATE TABLE batches (id INT PRIMARY KEY, done BOOLEAN NOT NULL);
-- step: start
-- clickhouse: CREATE DATABASE IF NOT EXISTS app_views
-- clickhouse: CREATE TABLE app_views.seen (id Int32, cents Int32) ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 1000
-- clickhouse: CREATE MATERIALIZED VIEW app_views.feed TO app_views.seen AS SELECT id, cents FROM app.ledger
SET SESSION cte_max_recursion_depth = 150000;
BEGIN;
INSERT INTO batches VALUES (1, FALSE);
INSERT INTO ledger WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 150000) SELECT n, n % 997 FROM s;
UPDATE batches SET done = TRUE;
COMMIT;
-- step: sleep 1
-- step: kill leader
UPDATE ledger SET cents = cents + 1 WHERE id <= 50000;
-- step: sleep 1
-- step: kill leader
-- check: SELECT count(), sum(cents) FROM app.ledger FINAL => 150000	74627375
-- check: SELECT count(), uniqExact(id, cents) FROM app_views.seen => 200000	200000
