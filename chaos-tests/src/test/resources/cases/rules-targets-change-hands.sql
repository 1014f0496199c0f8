-- case: One change of the rules gives a table the target that another leaves, and a new TTL destroys no row from before Baton.
-- config: snapshot.mode=no_data
-- config: tables.a.match=app[.]a
-- config: tables.b.match=app[.]b
-- config: tables.old.match=app[.]old
-- config: tables.old.ttl=seen + INTERVAL 1 YEAR
-- unequal: app.a
-- unequal: app.b
-- clickhouse: CREATE DATABASE IF NOT EXISTS app
-- clickhouse: CREATE TABLE app.old (id Int32, seen DateTime64(0, 'UTC'), _version UInt64, is_deleted UInt8) ENGINE = ReplacingMergeTree(_version, is_deleted) ORDER BY id
-- clickhouse: INSERT INTO app.old VALUES (90210, '2001-01-01 00:00:00', 5, 0)
CREATE TABLE old (id INT PRIMARY KEY, seen DATETIME NOT NULL);
CREATE TABLE a (id INT PRIMARY KEY);
CREATE TABLE b (id INT PRIMARY KEY);
-- step: start
-- problem: ROWS_KEPT
INSERT INTO a VALUES (1);
INSERT INTO b VALUES (2);
-- check: SELECT count() > 0 FROM merge('baton', '^kept_.*_0_.*app_old$') WHERE id = 90210 => 1
-- step: stop
-- config: tables.a.target=app.b
-- config: tables.b.target=app.c
-- step: start
-- check: SELECT (SELECT groupArray(id) FROM app.b FINAL), (SELECT groupArray(id) FROM app.c FINAL) => [1]	[2]
