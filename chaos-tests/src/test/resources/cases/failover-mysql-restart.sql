-- case: The stream goes on by itself after the source restarts, though MySQL then numbers its tables afresh.
-- config: table.changelog.list=app.visits
CREATE TABLE visits (id INT PRIMARY KEY, n INT NOT NULL);
CREATE TABLE pages (path VARCHAR(20) PRIMARY KEY);
-- step: start
-- view: app.visits
INSERT INTO pages VALUES ('home');
INSERT INTO visits SELECT n, 1 FROM numbers.s WHERE n <= 30000;
-- step: mysql restart
UPDATE visits SET n = 2 WHERE id <= 1000;
INSERT INTO pages VALUES ('about');
-- step: mysql restart
INSERT INTO pages VALUES ('shop');
DELETE FROM visits WHERE id > 29000;
-- check: SELECT sum(_sign), sum(_sign * n) FROM app.visits__changes => 29000	30000
-- check: SELECT path FROM app.pages FINAL ORDER BY path => about / home / shop
-- check: SELECT count(), uniqExact(version) FROM app.visits_seen => 32000	32000
