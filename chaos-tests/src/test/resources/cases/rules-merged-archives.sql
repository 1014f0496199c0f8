-- case: What one tenant keeps is its own, also when it halts or is renamed.
-- config: tables.m.match=app\.t\d
-- config: tables.m.target=app.all
-- config: tables.a.match=app\.t[19]
-- config: tables.a.keep=truncates
-- config: tables.b.match=app.t2
-- config: tables.b.keep=partitions
-- unequal: app.t2
-- unequal: app.t9
CREATE TABLE t1 (id INT PRIMARY KEY);
INSERT INTO t1 VALUES (1);
-- step: start
ALTER TABLE t1 ADD COLUMN _row_exists INT;
-- problem: TABLE_UNSUPPORTED
CREATE TABLE t2 (id INT PRIMARY KEY);
INSERT INTO t2 VALUES (1), (2);
TRUNCATE t1;
ALTER TABLE t1 DROP COLUMN _row_exists;
INSERT INTO t1 VALUES (5);
-- step: sleep 3
-- step: baton wait
-- check: SELECT _source, id FROM app.all FINAL ORDER BY ALL => app.t1	1 / app.t1	5 / app.t2	1 / app.t2	2
ALTER TABLE t2 ADD COLUMN n INT;
SET sql_log_bin = 0;
DELETE FROM t2 WHERE id = 2;
-- step: baton resync app.t2
-- check: SELECT id FROM app.all FINAL WHERE _source = 'app.t2' => 1
RENAME TABLE t1 TO t9;
-- check: SELECT _source, id FROM app.all FINAL ORDER BY ALL => app.t2	1 / app.t9	5
-- check: SELECT _source, id FROM merge('baton', '^kept_') WHERE _source LIKE 'app.t_' ORDER BY ALL => app.t1	1 / app.t1	5
-- step: baton verify
