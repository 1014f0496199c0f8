-- case: A new hash leaves no clear value in a merged target or in that of a halted table, follows a rename, and does not double an archive.
-- sources: (?!5).*
-- config: tables.m.match=app\.t[12]
-- config: tables.m.target=app.all
-- config: tables.m.history=true
-- config: tables.s.match=app.stuck
-- config: tables.s.history=true
-- config: tables.k.match=app.kept
-- config: tables.k.keep=deletes
-- config: tables.k.hash=mail
-- config: hash.salt=one
-- unequal: app.t1
-- unequal: app.t2
-- unequal: app.stuck
-- unequal: app.kept
CREATE TABLE t1 (id INT PRIMARY KEY, mail VARCHAR(9) NOT NULL);
CREATE TABLE t2 LIKE t1;
CREATE TABLE stuck LIKE t1;
CREATE TABLE kept (mail VARCHAR(9) PRIMARY KEY);
INSERT INTO t1 VALUES (1, 'a@x'), (2, 'gone@x');
INSERT INTO t2 VALUES (1, 'b@x');
INSERT INTO stuck VALUES (1, 'c@x');
INSERT INTO kept VALUES ('d@x');
-- step: start
DELETE FROM t1 WHERE id = 2;
-- step: sync
ALTER TABLE stuck ADD COLUMN _row_exists INT;
-- problem: TABLE_UNSUPPORTED
-- step: stop
-- config: tables.m.hash=mail
-- config: tables.s.hash=mail
-- step: launch
-- step: sleep 3
ALTER TABLE stuck DROP COLUMN _row_exists;
-- step: sleep 2
-- step: baton wait
-- check: SELECT count() FROM merge('app', '^(all|stuck)(__changes)?$') WHERE mail LIKE '%@%' => 0
-- check: SELECT _source, mail = lower(hex(SHA256(if(_source = 'app.t1', 'onea@x', 'oneb@x')))) FROM app.all FINAL ORDER BY 1 => app.t1	1 / app.t2	1
ALTER TABLE stuck RENAME COLUMN mail TO post;
INSERT INTO stuck VALUES (2, 'c@x');
-- check: SELECT count() FROM app.stuck FINAL WHERE post = lower(hex(SHA256('onec@x'))) => 2
ALTER TABLE t1 DROP COLUMN mail;
INSERT INTO t1 VALUES (3);
-- check: SELECT count() FROM app.all FINAL => 3
-- step: baton verify
ALTER TABLE t1 ADD COLUMN mail VARCHAR(9) NOT NULL;
ALTER TABLE stuck RENAME COLUMN post TO mail;
-- step: sync
-- step: stop
-- config: hash.salt=two
-- step: launch
-- problem: TABLE_UNSUPPORTED
-- step: stop
-- config: hash.salt=one
-- step: start
-- check: SELECT mail = lower(hex(SHA256('oned@x'))) FROM app.kept FINAL => 1
-- step: baton verify
