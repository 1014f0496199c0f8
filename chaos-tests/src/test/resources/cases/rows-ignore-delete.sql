-- case: With ignore_delete, deleted rows stay in a table with or without a key, and a keyed table's changelog still has them go.
-- config: ignore_delete=true
-- config: table.changelog.list=app.keyed
-- unequal: app.keyed
-- unequal: app.keyless
CREATE TABLE keyed (id INT PRIMARY KEY, n INT NOT NULL);
CREATE TABLE keyless (n INT NOT NULL);
INSERT INTO keyed VALUES (1, 10), (2, 20);
INSERT INTO keyless VALUES (1), (1), (2);
-- step: start
DELETE FROM keyed WHERE id = 1;
UPDATE keyed SET id = 3 WHERE id = 2;
DELETE FROM keyless WHERE n = 1 LIMIT 1;
UPDATE keyless SET n = 3 WHERE n = 2;
-- check: SELECT id, n FROM app.keyed FINAL ORDER BY id => 1	10 / 3	20
-- check: SELECT sum(_sign), sum(_sign * id) FROM app.keyed__changes => 1	3
-- check: SELECT n FROM app.keyless ORDER BY n => 1 / 1 / 3
