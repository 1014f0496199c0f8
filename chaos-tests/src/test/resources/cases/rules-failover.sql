-- case: With a filter, a hash, types, commit times and kept deletes, each change of merged tables arrives once, though the leader dies amid them.
-- config: tables.m.match=app[.]t\d
-- config: tables.m.target=app.all
-- config: tables.m.where=id > 10
-- config: tables.m.hash=mail
-- config: tables.m.types.state=LowCardinality(String)
-- config: tables.m.types.n=UInt32
-- config: tables.m.order.by=state
-- config: tables.m.keep=deletes
-- config: tables.m.commit.time=true
-- config: hash.salt=s
-- config: buffer.max.records=2000
-- unequal: app.t1
-- unequal: app.t2
CREATE TABLE t1 (id INT PRIMARY KEY, mail VARCHAR(20) NOT NULL, state VARCHAR(9) NOT NULL, n INT NOT NULL);
CREATE TABLE t2 LIKE t1;
-- step: start
-- view: app.all
INSERT INTO t1 SELECT n, CONCAT(n, '@x'), 'new', n FROM numbers.s WHERE n <= 30010;
INSERT INTO t2 SELECT * FROM t1;
-- step: kill leader
UPDATE t2 SET state = 'old';
DELETE FROM t1 WHERE id > 100;
-- step: kill leader
-- check: SELECT _source, state, count(), countIf(mail = lower(hex(SHA256(concat('s', toString(id), '@x'))))), sum(n = id) FROM app.all FINAL GROUP BY ALL ORDER BY ALL => app.t1	new	30000	30000	30000 / app.t2	old	30000	30000	30000
-- check: SELECT count(), uniqExact(version) FROM app.all_seen => 120000	120000
-- check: SELECT uniqExact(_committed_at) FROM app.all FINAL WHERE _source = 'app.t2' AND _committed_at > now() - 600 => 1
-- step: baton verify
