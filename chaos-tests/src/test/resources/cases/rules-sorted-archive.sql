-- case: An archive that is sorted by a column keeps its deleted rows, but not a row that a cascade has changed. Truncated rows stay when deleted ones no longer do.
-- config: tables.o.match=app.orders
-- config: tables.o.keep=deletes, drops
-- config: tables.o.order.by=owner
-- config: tables.p.match=app.(orders|parted)
-- config: tables.p.partition.by=ifNull(owner, 0)
-- config: tables.l.match=app.lines
-- config: tables.l.keep=deletes, truncates
-- unequal: app.orders
-- unequal: app.lines
CREATE TABLE owners (id INT PRIMARY KEY);
CREATE TABLE orders (id INT PRIMARY KEY, owner INT, memo CHAR(1), FOREIGN KEY (owner) REFERENCES owners (id) ON UPDATE CASCADE);
CREATE TABLE parted (id INT PRIMARY KEY, owner INT, FOREIGN KEY (owner) REFERENCES owners (id) ON UPDATE CASCADE);
CREATE TABLE `lines` (id INT PRIMARY KEY);
INSERT INTO owners VALUES (1), (5);
INSERT INTO orders VALUES (7, 5, 'a'), (8, 1, 'b');
INSERT INTO parted VALUES (3, 1);
INSERT INTO `lines` VALUES (1);
-- step: start
ALTER TABLE orders DROP memo;
DELETE FROM orders WHERE id = 7;
INSERT INTO orders VALUES (7, 1);
UPDATE owners SET id = 2 WHERE id = 1;
TRUNCATE `lines`;
INSERT INTO `lines` VALUES (2), (3);
DELETE FROM `lines` WHERE id = 2;
-- check: SELECT id, owner FROM app.orders FINAL ORDER BY ALL => 7	2 / 7	5 / 8	2
-- check: SELECT id, owner FROM app.parted FINAL SETTINGS do_not_merge_across_partitions_select_final = 1 => 3	2
-- check: SELECT memo FROM app.orders FINAL WHERE id = 8 => b
-- config: tables.l.keep=truncates
-- step: baton reload
-- check: SELECT id FROM app.lines FINAL ORDER BY id => 1 / 3
-- step: baton verify
