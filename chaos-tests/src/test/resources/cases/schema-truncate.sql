-- case: Rows that TRUNCATE removes, without row events, go from ClickHouse too.
CREATE TABLE queue (id INT PRIMARY KEY);
INSERT INTO queue VALUES (1), (2);
-- step: start
INSERT INTO queue VALUES (3);
TRUNCATE queue;
INSERT INTO queue VALUES (2), (4);
-- check: SELECT id FROM app.queue FINAL ORDER BY id => 2 / 4
