-- case: Hidden columns shift no value, and names and labels mean what their session meant.
-- sources: (?!8.0.[12])[89].*
CREATE TABLE indexed (id INT PRIMARY KEY, a INT, j JSON, KEY ((a + 1)), KEY ((CAST(j AS UNSIGNED ARRAY))), b INT);
INSERT INTO indexed VALUES (1, 2, '[3]', 4);
CREATE TABLE `slash\` (`k\` INT PRIMARY KEY, `why?` INT);
INSERT INTO `slash\` VALUES (1, 2), (3, 4);
-- step: start
ALTER TABLE indexed ADD c INT DEFAULT 5, ADD UNIQUE ((b * 2));
INSERT INTO indexed VALUES (6, 7, '[8]', 9, 10);
SET sql_generate_invisible_primary_key = ON;
CREATE TABLE numbered (a INT);
INSERT INTO numbered VALUES (7), (7);
DELETE FROM numbered LIMIT 1;
-- check: SELECT my_row_id, a FROM app.numbered FINAL => 2	7
SET NAMES latin1;
CREATE TABLE `é` (id INT PRIMARY KEY, `ü` ENUM('ö', 'x'));
INSERT INTO `é` VALUES (1, 1);
CREATE TABLE `éé` (PRIMARY KEY (id)) SELECT * FROM `é`;
ALTER TABLE `é` ADD `ä` VARCHAR(9) DEFAULT 'é';
-- check: SELECT `Ã¼`, `Ã¤` FROM app.`Ã©` FINAL => Ã¶	Ã©
SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES';
CREATE TABLE "quoted" ("id" INT PRIMARY KEY, r REAL, e ENUM('a\n', '😀'));
INSERT INTO quoted VALUES (1, 0.5, 1), (2, 0.25, 2);
CREATE TABLE printed (PRIMARY KEY (id)) SELECT * FROM quoted;
INSERT INTO printed VALUES (3, 0, 1), (4, 0, 2);
