-- case: At CREATE OR REPLACE, an archive keeps its rows, and another table loses them.
-- sources: mariadb
-- config: tables.a.match=app.kept
-- config: tables.a.keep=drops
-- unequal: app.kept
CREATE TABLE kept (id INT PRIMARY KEY);
CREATE TABLE plain (id INT PRIMARY KEY);
INSERT INTO kept VALUES (1);
INSERT INTO plain VALUES (1);
-- step: start
CREATE OR REPLACE TABLE kept (id INT PRIMARY KEY, n INT);
CREATE OR REPLACE TABLE plain (name VARCHAR(9) PRIMARY KEY);
CREATE OR REPLACE TABLE fresh LIKE plain;
INSERT INTO kept VALUES (2, 2);
INSERT INTO plain VALUES ('a');
-- check: SELECT id FROM app.kept FINAL ORDER BY id => 1 / 2
-- check: SELECT name FROM app.plain FINAL => a
