-- case: A view over merged tenants follows one that is renamed or dropped, and two that enter a target at once.
-- config: tables.m.match=app[.](t|n)\d
-- config: tables.m.target=app.all_$1
-- config: tables.m.history=true
-- unequal: app.t9
-- unequal: app.t3
-- unequal: app.n1
CREATE TABLE a (id INT PRIMARY KEY, cents INT NOT NULL, memo VARCHAR(9));
CREATE TABLE b LIKE a;
CREATE TABLE n1 (word VARCHAR(9));
CREATE TABLE n2 LIKE n1;
INSERT INTO a VALUES (1, 10, NULL), (2, 20, 'x');
INSERT INTO b VALUES (1, 100, 'y');
INSERT INTO n1 VALUES ('x');
INSERT INTO n2 VALUES ('x'), ('x');
-- step: start
RENAME TABLE a TO t1, b TO t2;
CREATE TABLE t3 LIKE t1;
INSERT INTO t3 VALUES (1, 1000, 'z');
-- step: sync
-- clickhouse: CREATE TABLE app.total (cents Int64, sign Int8, version UInt64) ENGINE = MergeTree ORDER BY version SETTINGS non_replicated_deduplication_window = 10000
-- clickhouse: CREATE MATERIALIZED VIEW app.summing TO app.total AS SELECT _sign * cents AS cents, _sign AS sign, _version AS version FROM app.all_t__changes
-- view: app.all_n__changes
UPDATE t1 SET cents = cents + 1;
RENAME TABLE t1 TO t9;
-- step: kill leader
-- check: SELECT sum(cents), sum(sign) FROM app.total => 2	0
-- check: SELECT _source, sum(cents) FROM app.all_t__at(time = now() + 9) GROUP BY 1 ORDER BY 1 => app.t2	100 / app.t3	1000 / app.t9	32
DROP TABLE t2, n2;
-- check: SELECT sum(cents), sum(sign) FROM app.total => -98	-1
-- check: SELECT _source, word FROM app.all_n => app.n1	x
-- check: SELECT count() FROM app.all_t__at(time = now() + 9) => 3
-- step: baton verify
