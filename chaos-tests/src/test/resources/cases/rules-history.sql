-- case: The past of a table has MySQL's times, through a TRUNCATE, an ALTER and a rename that Baton met late.
-- config: tables.p.match=app.(rates|tariffs)
-- config: tables.p.history=true
CREATE TABLE rates (id INT PRIMARY KEY, cents INT NOT NULL);
CREATE TABLE marks (n INT PRIMARY KEY, at TIMESTAMP(6) NOT NULL);
INSERT INTO rates VALUES (1, 10);
-- step: start
-- step: baton pause
SET @precision = 1 /*!80000 - 1 */;
INSERT INTO marks VALUES (1, NOW(6));
DO SLEEP(@precision);
UPDATE rates SET cents = 11;
INSERT INTO rates VALUES (2, 20);
INSERT INTO marks VALUES (2, NOW(6));
DO SLEEP(@precision);
TRUNCATE rates;
INSERT INTO marks VALUES (3, NOW(6));
DO SLEEP(@precision);
INSERT INTO rates VALUES (1, 12);
INSERT INTO marks VALUES (4, NOW(6));
-- step: baton resume
-- check: SELECT * FROM app.rates__at(time = (SELECT at FROM app.marks WHERE n = 1)) => 1	10
-- check: SELECT * FROM app.rates__at(time = (SELECT at FROM app.marks WHERE n = 2)) ORDER BY id => 1	11 / 2	20
-- check: SELECT count() FROM app.rates__at(time = (SELECT at FROM app.marks WHERE n = 3)) => 0
-- check: SELECT _committed_at BETWEEN (SELECT at FROM app.marks WHERE n = 3) AND (SELECT at FROM app.marks WHERE n = 4) FROM app.rates FINAL => 1
ALTER TABLE rates ADD COLUMN vat INT NOT NULL DEFAULT 7;
RENAME TABLE rates TO tariffs;
-- check: SELECT * FROM app.tariffs__at(time = (SELECT at FROM app.marks WHERE n = 4)) => 1	12	7
-- check: SELECT count() FROM system.tables WHERE database = 'app' AND name LIKE 'rates%' => 0
-- step: baton verify
