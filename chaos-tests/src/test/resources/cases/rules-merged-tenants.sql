-- case: Tenants with equal keys share a target while they come, change at different times, are emptied and go.
-- config: tables.m.match=app_t\d[.](bills|notes)
-- config: tables.m.target=app_all.$1
-- config: tables.m.history=true
-- unequal: app_t1.bills
-- unequal: app_t2.bills
-- unequal: app_t3.bills
-- unequal: app_t1.notes
-- unequal: app_t2.notes
-- clickhouse: CREATE DATABASE IF NOT EXISTS app_all
CREATE DATABASE app_t1;
CREATE TABLE app_t1.bills (id INT PRIMARY KEY, cents INT NOT NULL, memo VARCHAR(9));
CREATE TABLE app_t1.notes (word VARCHAR(9));
INSERT INTO app_t1.bills VALUES (1, 10, 'a'), (2, 20, 'b');
INSERT INTO app_t1.notes VALUES ('x');
-- step: start
-- view: app_all.bills
CREATE DATABASE app_t2;
CREATE TABLE app_t2.bills LIKE app_t1.bills;
CREATE TABLE app_t2.notes LIKE app_t1.notes;
INSERT INTO app_t2.bills VALUES (1, 11, 'c'), (2, 21, 'd');
INSERT INTO app_t2.notes VALUES ('x'), ('y');
DELETE FROM app_t1.bills WHERE id = 2;
-- check: SELECT _source, id, cents FROM app_all.bills FINAL ORDER BY ALL => app_t1.bills	1	10 / app_t2.bills	1	11 / app_t2.bills	2	21
-- check: SELECT _source, word FROM app_all.notes ORDER BY ALL => app_t1.notes	x / app_t2.notes	x / app_t2.notes	y
-- check: SELECT sorting_key FROM system.tables WHERE database = 'app_all' AND name = 'bills' => _source, id
ALTER TABLE app_t1.bills ADD COLUMN vat INT NOT NULL DEFAULT 7, MODIFY cents BIGINT NOT NULL, DROP COLUMN memo;
BEGIN;
UPDATE app_t1.bills SET cents = 5000000000;
UPDATE app_t2.bills SET cents = 12 WHERE id = 1;
COMMIT;
-- check: SELECT _source, id, cents, memo FROM app_all.bills__at(time = now() + 9) ORDER BY ALL => app_t1.bills	1	5000000000	\N / app_t2.bills	1	12	c / app_t2.bills	2	21	d
-- step: baton verify
ALTER TABLE app_t2.bills ADD COLUMN vat INT NOT NULL DEFAULT 19, DROP COLUMN memo;
-- check: SELECT _source, id, cents, vat FROM app_all.bills FINAL ORDER BY ALL => app_t1.bills	1	5000000000	7 / app_t2.bills	1	12	19 / app_t2.bills	2	21	19
-- check: SELECT count() FROM system.columns WHERE database = 'app_all' AND table LIKE 'bills%' AND name = 'memo' => 0
-- step: kill leader
CREATE DATABASE app_t3;
CREATE TABLE app_t3.bills (id INT PRIMARY KEY, cents TEXT);
-- problem: TABLE_UNSUPPORTED
ALTER TABLE app_t3.bills MODIFY cents SMALLINT NOT NULL;
INSERT INTO app_t3.bills VALUES (1, 3);
TRUNCATE app_t1.bills;
INSERT INTO app_t1.bills VALUES (9, 90, 0);
-- check: SELECT _source, id, cents FROM app_all.bills FINAL ORDER BY ALL => app_t1.bills	9	90 / app_t2.bills	1	12 / app_t2.bills	2	21 / app_t3.bills	1	3
-- step: baton verify
DROP DATABASE app_t2;
-- check: SELECT _source, id FROM app_all.bills FINAL ORDER BY ALL => app_t1.bills	9 / app_t3.bills	1
-- check: SELECT _source, id FROM app_all.bills__at(time = now() + 9) ORDER BY ALL => app_t1.bills	9 / app_t3.bills	1
-- check: SELECT _source, word FROM app_all.notes => app_t1.notes	x
-- check: SELECT count() - uniqExact(version) FROM app_all.bills_seen => 0
-- step: baton verify
