-- case: The rows of an exchanged partition keep their hashed and excluded columns out of the other table's target.
-- config: tables.h.match=app.people
-- config: tables.h.hash=mail
-- config: hash.salt=s
-- config: column.exclude.list=app.people.tax
-- config: table.exclude.list=app.secrets
-- unequal: app.people
-- unequal: app.old
-- unequal: app.spare
CREATE TABLE people (id INT PRIMARY KEY, mail VARCHAR(9), tax VARCHAR(9)) PARTITION BY RANGE (id) (PARTITION p0 VALUES LESS THAN (10), PARTITION p1 VALUES LESS THAN (99));
CREATE TABLE secrets LIKE people;
CREATE TABLE old (id INT PRIMARY KEY, mail VARCHAR(9), tax VARCHAR(9));
CREATE TABLE spare LIKE old;
INSERT INTO people VALUES (1, 'a@x', 'b@x');
INSERT INTO secrets VALUES (1, 'c@x', 'd@x');
-- step: start
ALTER TABLE people EXCHANGE PARTITION p0 WITH TABLE old;
ALTER TABLE secrets EXCHANGE PARTITION p0 WITH TABLE spare;
-- check: SELECT id, mail, tax FROM app.old FINAL => 1	\N	\N
-- check: SELECT count() FROM app.spare => 0
-- check: SELECT count() FROM app.people FINAL => 0
