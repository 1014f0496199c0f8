-- case: A leader that wakes up after it was replaced changes nothing: no doubled rows, and no old rows back after a TRUNCATE.
-- config: table.changelog.list=app.counters
CREATE TABLE counters (id INT PRIMARY KEY, n INT NOT NULL);
CREATE TABLE inbox (id INT PRIMARY KEY);
-- step: start
-- view: app.counters
BEGIN;
INSERT INTO counters SELECT n, 1 FROM numbers.s WHERE n <= 20000;
INSERT INTO inbox SELECT id FROM counters WHERE id <= 5000;
COMMIT;
-- step: freeze leader
UPDATE counters SET n = 2 WHERE id <= 10000;
DELETE FROM counters WHERE id > 19000;
TRUNCATE inbox;
INSERT INTO inbox VALUES (7);
-- step: sync
-- step: thaw
-- step: sleep 5
UPDATE counters SET n = 3 WHERE id <= 100;
-- check: SELECT n, count() FROM app.counters FINAL GROUP BY n ORDER BY n => 1	9000 / 2	9900 / 3	100
-- check: SELECT sum(_sign), sum(_sign * n) FROM app.counters__changes => 19000	29100
-- check: SELECT id FROM app.inbox FINAL => 7
-- check: SELECT count(), uniqExact(version) FROM app.counters_seen => 31100	31100
