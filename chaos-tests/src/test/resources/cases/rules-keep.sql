-- case: Each table keeps what its rule names, and loses the rest.
-- config: tables.a.match=app.deletes
-- config: tables.a.keep=deletes
-- config: tables.b.match=app.truncates
-- config: tables.b.keep=truncates
-- config: tables.c.match=app.parts
-- config: tables.c.keep=partitions
-- config: tables.d.match=app.drops
-- config: tables.d.keep=drops
-- unequal: app.deletes
-- unequal: app.truncates
-- unequal: app.parts
-- unequal: app.drops
CREATE TABLE deletes (id INT PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN (99));
CREATE TABLE truncates LIKE deletes;
CREATE TABLE parts LIKE deletes;
CREATE TABLE drops LIKE deletes;
INSERT INTO deletes VALUES (1), (2), (11);
INSERT INTO truncates SELECT * FROM deletes;
INSERT INTO parts SELECT * FROM deletes;
INSERT INTO drops SELECT * FROM deletes;
-- step: start
DELETE FROM deletes WHERE id = 1;
DELETE FROM truncates WHERE id = 1;
TRUNCATE truncates;
INSERT INTO truncates VALUES (3), (13);
-- step: sync
ALTER TABLE truncates DROP PARTITION low;
ALTER TABLE parts DROP PARTITION low;
DELETE FROM parts WHERE id = 11;
DROP TABLE drops;
CREATE TABLE drops (id INT PRIMARY KEY);
INSERT INTO drops VALUES (4);
-- check: SELECT arraySort(groupArray(id)) FROM app.deletes FINAL => [1,2,11]
-- check: SELECT arraySort(groupArray(id)) FROM app.truncates FINAL => [2,11,13]
-- check: SELECT arraySort(groupArray(id)) FROM app.parts FINAL => [1,2]
-- check: SELECT arraySort(groupArray(id)) FROM app.drops FINAL => [1,2,4,11]
-- step: baton verify
TRUNCATE deletes;
-- check: SELECT count() FROM app.deletes FINAL => 0
