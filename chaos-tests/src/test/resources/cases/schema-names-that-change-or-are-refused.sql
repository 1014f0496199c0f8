-- case: An emoji in a name is the question mark that MySQL stores, and a name that ClickHouse refuses halts its table until it is changed.
-- sources: [89].*
-- step: launch
-- step: sync
CREATE TABLE `mood😀` (id INT PRIMARY KEY, `how😀` INT);
INSERT INTO `mood?` VALUES (1, 2);
-- check: SELECT name FROM system.tables WHERE database = 'app' => mood?
CREATE TABLE hidden (id INT PRIMARY KEY, _row_exists INT, _block_number INT);
INSERT INTO hidden VALUES (1, 0, 5);
-- problem: TABLE_UNSUPPORTED
ALTER TABLE hidden RENAME COLUMN _row_exists TO present, RENAME COLUMN _block_number TO block;
-- check: SELECT id, present, block FROM app.hidden FINAL => 1	0	5
CREATE TABLE `表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表` (id INT PRIMARY KEY);
INSERT INTO `表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表` VALUES (1);
-- problem: TABLE_UNSUPPORTED
RENAME TABLE `表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表表` TO shorter;
-- step: baton resync --all
