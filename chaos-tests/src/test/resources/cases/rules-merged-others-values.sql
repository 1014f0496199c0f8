-- case: One tenant's ALTER takes no value from a tenant that is halted, and a rename none from an archive.
-- sources: (?!5).*
-- config: tables.m.match=app[.](t|k)\d
-- config: tables.m.target=app.all_$1
-- config: tables.k.match=app[.]k\d
-- config: tables.k.keep=deletes
-- unequal: app.t1
-- unequal: app.t2
-- unequal: app.k1
-- unequal: app.k2
CREATE TABLE t1 (id INT PRIMARY KEY, cents INT NOT NULL, memo VARCHAR(9));
CREATE TABLE t2 LIKE t1;
CREATE TABLE k1 (id INT PRIMARY KEY, note VARCHAR(9));
CREATE TABLE k2 LIKE k1;
INSERT INTO t1 VALUES (1, 1, 'a');
INSERT INTO t2 VALUES (1, 70000, 'b');
INSERT INTO k1 VALUES (1, 'old'), (2, 'live');
-- step: start
DELETE FROM k1 WHERE id = 1;
ALTER TABLE k1 RENAME COLUMN note TO memo;
ALTER TABLE k2 RENAME COLUMN note TO memo;
-- check: SELECT id, ifNull(memo, note) FROM app.all_k FINAL ORDER BY id => 1	old / 2	live
ALTER TABLE t2 ADD _row_exists INT;
-- problem: TABLE_UNSUPPORTED
ALTER TABLE t1 DROP memo, MODIFY cents SMALLINT NOT NULL;
INSERT INTO t1 VALUES (2, 2);
-- eventually: SELECT count() FROM app.all_t FINAL => 3
-- eventually: SELECT cents, memo FROM app.all_t FINAL WHERE _source = 'app.t2' => 70000	b
ALTER TABLE t2 DROP _row_exists;
-- step: sleep 2
-- step: baton verify
