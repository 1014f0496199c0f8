-- case: Savepoints in the binlog neither stop the stream nor end a transaction, and rows undone by ROLLBACK TO never count.
-- config: table.changelog.list=app.steps
CREATE TABLE steps (id INT PRIMARY KEY, state VARCHAR(10) NOT NULL);
INSERT INTO steps VALUES (1, 'old');
-- step: start
-- view: app.steps
BEGIN;
INSERT INTO steps VALUES (2, 'kept');
SAVEPOINT `outer one`;
INSERT INTO steps VALUES (3, 'kept');
SAVEPOINT inner_one;
UPDATE steps SET state = 'undone' WHERE id = 1;
INSERT INTO steps VALUES (4, 'undone');
ROLLBACK TO SAVEPOINT inner_one;
INSERT INTO steps VALUES (5, 'kept');
RELEASE SAVEPOINT `outer one`;
COMMIT;
-- step: kill leader
BEGIN;
INSERT INTO steps VALUES (6, 'kept');
SAVEPOINT last_one;
DELETE FROM steps;
ROLLBACK TO last_one;
COMMIT;
-- check: SELECT id, state FROM app.steps FINAL ORDER BY id => 1	old / 2	kept / 3	kept / 5	kept / 6	kept
-- check: SELECT sum(_sign), sum(_sign * id) FROM app.steps__changes => 5	17
-- check: SELECT count(), uniqExact(version) FROM app.steps_seen => 4	4
