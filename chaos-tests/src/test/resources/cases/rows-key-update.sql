-- case: An update of the key leaves nothing under the old key, also where another row takes that key or only its letter case changes.
-- config: table.changelog.list=app.seats
CREATE TABLE seats (hall INT, seat INT, price INT NOT NULL, PRIMARY KEY (hall, seat));
CREATE TABLE handles (name VARCHAR(20) PRIMARY KEY, n INT NOT NULL);
INSERT INTO seats VALUES (1, 1, 10), (1, 2, 20), (1, 3, 30), (2, 1, 40);
INSERT INTO handles VALUES ('river', 1), ('cafe', 2);
-- step: start
-- view: app.seats
UPDATE seats SET seat = seat + 1 WHERE hall = 1 ORDER BY seat DESC;
BEGIN;
UPDATE seats SET hall = 9 WHERE hall = 2;
UPDATE seats SET hall = 2, price = 41 WHERE hall = 9;
COMMIT;
UPDATE handles SET name = 'RIVER' WHERE name = 'river';
REPLACE INTO handles VALUES ('café', 3);
-- check: SELECT hall, seat, price FROM app.seats FINAL ORDER BY hall, seat => 1	2	10 / 1	3	20 / 1	4	30 / 2	1	41
-- check: SELECT sum(_sign), sum(_sign * price), sum(_sign * seat) FROM app.seats__changes => 4	101	10
-- check: SELECT name, n FROM app.handles FINAL ORDER BY n => RIVER	1 / café	3
-- check: SELECT count(), uniqExact(version) FROM app.seats_seen => 10	10
