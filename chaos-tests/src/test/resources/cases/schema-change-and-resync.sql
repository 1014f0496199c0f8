-- case: An ALTER halts its own table and no other, also under a later leader, and a resync brings it back once the target is altered to match.
CREATE TABLE altered (id INT PRIMARY KEY, n INT NOT NULL);
CREATE TABLE other (id INT PRIMARY KEY);
INSERT INTO altered VALUES (1, 10), (2, 20);
-- step: start
ALTER TABLE altered ADD COLUMN note VARCHAR(10) NOT NULL DEFAULT 'old' AFTER id;
INSERT INTO altered VALUES (3, 'new', 30);
DELETE FROM altered WHERE id = 2;
INSERT INTO other VALUES (1);
-- problem: SCHEMA_CHANGED
-- step: kill leader
INSERT INTO other VALUES (2);
-- check: SELECT id FROM app.other FINAL ORDER BY id => 1 / 2
-- check: SELECT id, n FROM app.altered FINAL ORDER BY id => 1	10 / 2	20
-- problem: SCHEMA_CHANGED
-- step: baton resync app.altered => 1
-- problem: TARGET_UNSUITABLE
-- clickhouse: ALTER TABLE app.altered ADD COLUMN IF NOT EXISTS note String
-- step: baton resync app.altered
UPDATE altered SET n = 11 WHERE id = 1;
-- check: SELECT id, note, n FROM app.altered FINAL ORDER BY id => 1	old	11 / 3	new	30
