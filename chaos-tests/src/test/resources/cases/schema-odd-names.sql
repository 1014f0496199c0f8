-- case: Any name that MySQL allows works, in the copy, in the stream and in a new table.
CREATE DATABASE `app-two`;
CREATE TABLE `app-two`.`order.lines v2` (`key` INT PRIMARY KEY, `back``tick` INT, `a.b` INT, `it's "x"` INT, `größe 名` INT, `c\d` INT, `{p:String}?` INT);
CREATE TABLE `final` (`format` INT PRIMARY KEY, `settings` INT, `prewhere` INT, `index` INT, `null` INT, `1st` INT);
INSERT INTO `app-two`.`order.lines v2` VALUES (1, 2, 3, 4, 5, 6, 7);
INSERT INTO `final` VALUES (1, 2, 3, 4, 5, 6);
-- step: start
INSERT INTO `app-two`.`order.lines v2` VALUES (11, 12, 13, 14, 15, 16, 17);
UPDATE `final` SET `null` = 50;
CREATE TABLE `книга ``1``` (`№` INT PRIMARY KEY);
INSERT INTO `книга ``1``` VALUES (1);
-- check: SELECT `key`, `back\`tick`, `a.b`, `it's "x"`, `größe 名`, `c\\d`, `{p:String}?` FROM `app-two`.`order.lines v2` FINAL ORDER BY `key` => 1	2	3	4	5	6	7 / 11	12	13	14	15	16	17
-- check: SELECT `format`, `settings`, `prewhere`, `index`, `null`, `1st` FROM app.`final` FINAL => 1	2	3	4	50	6
-- check: SELECT `№` FROM app.`книга \`1\`` FINAL => 1
