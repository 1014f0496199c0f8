-- case: With disable.drop.truncate a target keeps its rows and columns through TRUNCATE, DROP, a new table of its name and later copies.
-- config: buffer.flush.time.ms=20
-- config: disable.drop.truncate=true
-- config: table.changelog.list=app.log
-- unequal: app.log
-- unequal: app.hits
CREATE TABLE log (id INT PRIMARY KEY, n BIGINT NOT NULL, memo VARCHAR(9));
CREATE TABLE hits (n INT);
INSERT INTO log VALUES (1, 5000000000, 'one'), (2, 2, 'two');
INSERT INTO hits VALUES (1), (1);
-- step: start
DELETE FROM log WHERE id = 2;
TRUNCATE log;
TRUNCATE hits;
INSERT INTO hits VALUES (2);
ALTER TABLE log DROP memo, MODIFY n SMALLINT NOT NULL;
INSERT INTO log VALUES (3, 3);
-- step: baton resync --all
-- check: SELECT id, n, memo FROM app.log FINAL ORDER BY id => 1	5000000000	one / 3	3	\N
-- check: SELECT sum(_sign), sum(_sign * n), (SELECT sum(n) FROM app.hits) FROM app.log__changes => 1	3	4
DROP TABLE log;
-- check: SELECT count() FROM app.log FINAL => 2
CREATE TABLE log (id INT PRIMARY KEY, n INT NOT NULL, added INT);
INSERT INTO log VALUES (4, 4, 4);
-- step: sync
ALTER TABLE log DROP added;
ALTER TABLE log ADD added DATE;
-- check: SELECT id, n, memo, _added, added FROM app.log FINAL ORDER BY id => 1	5000000000	one	\N	\N / 3	3	\N	\N	\N / 4	4	\N	4	\N
-- check: SELECT sum(_sign), sum(_sign * n) FROM app.log__changes => 1	4
