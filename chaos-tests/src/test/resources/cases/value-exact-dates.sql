-- case: A date that ClickHouse can't hold is readable in COLUMN__exact, from a snapshot or the stream, in a key, in a changelog and after an ALTER.
-- sources: (?!5).*
-- config: table.changelog.list=app.terms
SET sql_mode = 'ALLOW_INVALID_DATES';
CREATE TABLE terms (id INT NOT NULL, ends DATE NOT NULL, seen DATETIME(3) NULL, PRIMARY KEY (id, ends));
CREATE TABLE notes (day DATE NULL);
INSERT INTO terms VALUES (1, '2299-12-31', NULL), (1, '9999-12-31', NULL);
-- step: start
SET sql_mode = 'ALLOW_INVALID_DATES';
INSERT INTO terms VALUES (1, '8888-01-01', '2023-02-31 04:05:06.078');
INSERT INTO notes VALUES ('2020-01-01'), ('0000-00-00');
UPDATE terms SET ends = '7777-01-01' WHERE ends = '9999-12-31';
-- check: SELECT ends__exact, seen__exact FROM app.terms FINAL ORDER BY 1 => 	 / 7777-01-01	 / 8888-01-01	2023-02-31 04:05:06.078
-- check: SELECT day__exact FROM app.notes ORDER BY 1 =>  / 0000-00-00
SET sql_mode = 'ALLOW_INVALID_DATES';
ALTER TABLE terms RENAME COLUMN ends TO closes, DROP COLUMN seen;
-- check: SELECT closes__exact FROM app.terms__changes GROUP BY 1 HAVING sum(_sign) = 1 ORDER BY 1 =>  / 7777-01-01 / 8888-01-01
-- step: baton verify
SET sql_log_bin = 0;
DELETE FROM terms WHERE closes = '7777-01-01';
INSERT INTO terms VALUES (1, '6666-01-01');
-- step: baton verify --repair
-- check: SELECT closes__exact FROM app.terms FINAL ORDER BY 1 =>  / 6666-01-01 / 8888-01-01
