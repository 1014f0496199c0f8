-- case: An excluded column stays out through renames, LIKE, AS SELECT, a restore, and the working tables of online schema changes.
-- sources: (?!5).*
-- config: column.exclude.list=app.cards.pin
-- unequal: app.cards
-- unequal: app.cards_2
-- unequal: app.alike
-- unequal: app.selected
CREATE TABLE cards (id INT PRIMARY KEY, pin INT NOT NULL);
INSERT INTO cards VALUES (1, 1111);
-- step: start
CREATE TABLE alike LIKE cards;
CREATE TABLE selected AS SELECT * FROM cards;
CREATE TABLE _cards_new (id INT PRIMARY KEY, pin INT NOT NULL);
ALTER TABLE _cards_new CHANGE pin code BIGINT NOT NULL;
INSERT INTO _cards_new SELECT * FROM cards;
-- step: sync
RENAME TABLE cards TO _cards_old, _cards_new TO cards;
DROP TABLE _cards_old;
ALTER TABLE cards RENAME COLUMN code TO digits, RENAME TO cards_2;
-- step: kill leader
DROP TABLE cards_2;
CREATE TABLE cards_2 (id INT PRIMARY KEY, digits INT NOT NULL);
INSERT INTO cards_2 VALUES (2, 2222);
-- step: baton resync --all
-- check: SELECT count() FROM system.columns WHERE database IN ('app', 'baton') AND name IN ('pin', 'code', 'digits') => 0
-- check: SELECT (SELECT id FROM app.cards_2 FINAL), (SELECT id FROM app.selected) => 2	1
