-- case: ALTERs with no rows between them are followed as one, with the same result and no snapshot.
-- sources: (?!5).*
-- config: column.exclude.list=app.cards.pin
-- unequal: app.cards
CREATE TABLE seats (id INT PRIMARY KEY, a INT NOT NULL, b INT NOT NULL, c INT NOT NULL);
CREATE TABLE cards (id INT PRIMARY KEY, pin INT NOT NULL);
-- step: start
INSERT INTO seats VALUES (1, 10, 20, 30);
INSERT INTO cards VALUES (1, 1111);
-- step: sync
-- step: stop
ALTER TABLE seats RENAME COLUMN a TO t;
ALTER TABLE cards RENAME COLUMN pin TO code;
ALTER TABLE seats RENAME COLUMN b TO a;
ALTER TABLE seats RENAME COLUMN t TO b;
ALTER TABLE cards RENAME COLUMN code TO digits;
ALTER TABLE seats DROP c;
ALTER TABLE seats ADD c INT NOT NULL DEFAULT 7;
ALTER TABLE seats ADD brief INT NOT NULL DEFAULT 8;
ALTER TABLE seats DROP brief;
ALTER TABLE seats ADD d INT NOT NULL DEFAULT 9;
ALTER TABLE seats RENAME COLUMN d TO e;
ALTER TABLE seats MODIFY e BIGINT NOT NULL;
ALTER TABLE seats MODIFY a BIGINT NOT NULL;
INSERT INTO seats (id, a, b, c, e) VALUES (2, 1, 2, 3, 4);
INSERT INTO cards VALUES (2, 2222);
ALTER TABLE seats RENAME COLUMN b TO c, RENAME COLUMN c TO b;
ALTER TABLE seats RENAME COLUMN b TO c, RENAME COLUMN c TO b;
UPDATE cards SET digits = 3333;
-- step: start
-- check: SELECT id, a, b, c, e, _version % 2 FROM app.seats ORDER BY id => 1	20	10	7	9	0 / 2	1	2	3	4	0
-- check: SELECT * EXCEPT (_version, is_deleted) FROM app.cards FINAL ORDER BY id => 1 / 2
-- check: SELECT count() FROM system.mutations WHERE database = 'app' AND command LIKE '%brief%' => 0
