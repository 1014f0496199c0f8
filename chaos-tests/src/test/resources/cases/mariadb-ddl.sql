-- case: MariaDB's own DDL is followed from its text, and its sequences and hidden columns are passed over.
-- sources: mariadb
CREATE TABLE items (id INT PRIMARY KEY, a INT, url TEXT, UNIQUE (url)) ENGINE = InnoDB PAGE_COMPRESSED = 0;
CREATE TABLE dupes (id INT PRIMARY KEY, a INT);
CREATE SEQUENCE early NOCACHE;
CREATE DATABASE app_gone;
CREATE TABLE app_gone.t (id INT PRIMARY KEY);
INSERT INTO dupes VALUES (1, 1), (2, 1);
-- step: start
CREATE SEQUENCE late NOCACHE;
INSERT INTO items VALUES (NEXT VALUE FOR early, NEXT VALUE FOR late, 'u');
ALTER SEQUENCE late RESTART 10;
ALTER TABLE items ADD COLUMN IF NOT EXISTS a TEXT, ADD COLUMN IF NOT EXISTS b INT NOT NULL DEFAULT 7 AFTER id, DROP COLUMN IF EXISTS nothing;
ALTER TABLE IF EXISTS items WAIT 5 CHANGE COLUMN IF EXISTS nothing other INT, MODIFY IF EXISTS nothing2 INT, ADD INDEX IF NOT EXISTS by_a (a), DROP INDEX IF EXISTS none, DROP FOREIGN KEY IF EXISTS none;
SET STATEMENT lock_wait_timeout = 5 FOR ALTER TABLE items RENAME COLUMN IF EXISTS a TO c;
CREATE OR REPLACE INDEX by_a ON items (b);
DROP INDEX IF EXISTS by_a ON items NOWAIT;
SET binlog_alter_two_phase = ON;
ALTER TABLE items ADD d INT DEFAULT 4, ALGORITHM = COPY;
SET binlog_alter_two_phase = OFF;
INSERT INTO items VALUES (NEXT VALUE FOR early, 8, NEXT VALUE FOR late, 'v', 5);
DROP SEQUENCE late;
RENAME TABLE IF EXISTS items NOWAIT TO wares;
-- check: SELECT id, b, c, url, d, _version % 2 FROM app.wares FINAL ORDER BY id => 1	7	1	u	4	0 / 2	8	10	v	5	0
ALTER TABLE wares ADD e TEXT DEFAULT 'kept', ADD f CHAR(36) DEFAULT uuid();
ALTER ONLINE TABLE dupes ADD z INT;
ALTER IGNORE TABLE dupes ADD UNIQUE (a);
CREATE TABLE copy SELECT id, url FROM wares;
CREATE OR REPLACE TABLE copy (id BIGINT PRIMARY KEY, doc JSON) SELECT id, '[]' AS doc FROM wares WHERE id = 2;
CREATE OR REPLACE DATABASE app_gone;
CREATE TABLE parts (id INT PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (5), PARTITION high VALUES LESS THAN (9));
INSERT INTO parts VALUES (1), (6);
ALTER TABLE parts CONVERT PARTITION low TO TABLE lows;
-- check: SELECT count() FROM system.tables WHERE (database = 'app_gone' AND name = 't') OR (database = 'app' AND name IN ('early', 'late')) => 0
