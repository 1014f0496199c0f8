-- case: A binlog is read with and without checksums, whichever the server has as Baton connects.
CREATE TABLE notes (id INT PRIMARY KEY, body VARCHAR(20) NOT NULL);
-- step: start
-- step: baton pause
INSERT INTO notes VALUES (1, 'with');
SET GLOBAL binlog_checksum = NONE;
INSERT INTO notes VALUES (2, 'without');
-- step: baton resume
-- step: sync
SET GLOBAL binlog_checksum = CRC32;
INSERT INTO notes VALUES (3, 'with again');
-- check: SELECT body FROM app.notes FINAL ORDER BY id => with / without / with again
