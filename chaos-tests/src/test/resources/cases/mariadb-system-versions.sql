-- case: The target of a system-versioned table holds its present rows, and a view sees none of its history.
-- sources: mariadb
-- config: table.changelog.list=app.hidden
CREATE TABLE hidden (id INT PRIMARY KEY, n INT NOT NULL) WITH SYSTEM VERSIONING;
CREATE TABLE named (id INT PRIMARY KEY, since TIMESTAMP(6) AS ROW START, n INT, until TIMESTAMP(6) AS ROW END, PERIOD FOR SYSTEM_TIME (since, until)) WITH SYSTEM VERSIONING;
CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES hidden (id) ON DELETE CASCADE);
CREATE TABLE plain (id INT PRIMARY KEY, n INT);
INSERT INTO hidden VALUES (1, 1), (2, 2), (3, 3);
INSERT INTO named (id, n) VALUES (1, 1), (2, 2);
INSERT INTO child VALUES (1, 1), (2, 2);
INSERT INTO plain VALUES (1, 1), (2, 2);
UPDATE hidden SET n = 30 WHERE id = 3;
-- step: start
-- view: app.hidden
UPDATE hidden SET n = 10 WHERE id = 1;
DELETE FROM hidden WHERE id = 2;
UPDATE named SET n = 10 WHERE id = 1;
DELETE FROM named WHERE id = 2;
DELETE HISTORY FROM hidden;
SET system_versioning_alter_history = KEEP;
ALTER TABLE hidden ADD m INT DEFAULT 5;
UPDATE hidden SET m = 6 WHERE id = 3;
-- check: SELECT count() FROM app.hidden_seen => 3
-- check: SELECT sum(_sign), sum(_sign * n) FROM app.hidden__changes => 2	40
ALTER TABLE plain ADD SYSTEM VERSIONING;
-- step: sync
DELETE FROM plain WHERE id = 1;
-- step: baton wait
-- step: baton verify
