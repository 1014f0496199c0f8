-- case: DDL on a temporary table leaves the real table of its name alone, and a procedure's DDL on a real table still counts.
-- sources: (?!5).*
CREATE TABLE fares (id INT PRIMARY KEY, cents INT NOT NULL);
CREATE TABLE legacy (id INT PRIMARY KEY) ENGINE = MyISAM;
CREATE TABLE staged (id INT PRIMARY KEY, old INT NOT NULL);
CREATE TABLE staged_legacy (id INT PRIMARY KEY) ENGINE = MyISAM;
INSERT INTO fares VALUES (1, 150), (2, 275);
INSERT INTO legacy VALUES (1);
INSERT INTO staged VALUES (1, 1);
INSERT INTO staged_legacy VALUES (1);
CREATE PROCEDURE reload() BEGIN DO CONNECTION_ID(); TRUNCATE staged; TRUNCATE staged_legacy; ALTER TABLE staged RENAME COLUMN old TO new; INSERT INTO staged VALUES (2, 2); END;
-- step: start
INSERT INTO fares VALUES (3, 40);
SET SESSION binlog_format = 'STATEMENT';
CREATE TEMPORARY TABLE fares (id INT, cents INT);
INSERT INTO fares VALUES (9, 9);
TRUNCATE TABLE fares;
ALTER TABLE fares DROP COLUMN cents;
CREATE UNIQUE INDEX one ON fares (id);
ALTER TABLE fares RENAME TO scratch;
ALTER TABLE scratch RENAME TO fares;
DROP TABLE fares;
CREATE TEMPORARY TABLE legacy (id INT);
TRUNCATE legacy;
ALTER TABLE legacy ADD COLUMN extra INT;
-- step: sync
CALL reload();
-- check: SELECT id, cents FROM app.fares FINAL ORDER BY id => 1	150 / 2	275 / 3	40
-- check: SELECT max(_version) < (SELECT min(_version) FROM app.fares WHERE id = 3) FROM app.fares WHERE id < 3 => 1
-- check: SELECT id FROM app.legacy FINAL => 1
-- check: SELECT id, new FROM app.staged FINAL => 2	2
-- check: SELECT count() FROM app.staged_legacy FINAL => 0
