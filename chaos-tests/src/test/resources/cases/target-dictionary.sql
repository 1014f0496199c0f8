-- case: A dictionary on a target goes on working through a rebuild, a rename, and a drop and new creation of its table.
CREATE TABLE zones (id INT UNSIGNED PRIMARY KEY, title VARCHAR(9) NOT NULL);
INSERT INTO zones VALUES (1, 'north');
-- step: start
-- clickhouse: CREATE DICTIONARY app.titles (id UInt64, title String) PRIMARY KEY id SOURCE(CLICKHOUSE(USER 'admin' PASSWORD 'local-target' DB 'app' TABLE 'zones')) LAYOUT(DIRECT())
ALTER TABLE zones MODIFY id BIGINT UNSIGNED NOT NULL;
-- check: SELECT dictGet('app.titles', 'title', 1) => north
RENAME TABLE zones TO former_zones;
-- check: SELECT count() FROM app.zones => 0
CREATE TABLE zones LIKE former_zones;
DROP TABLE zones;
CREATE TABLE zones LIKE former_zones;
INSERT INTO zones VALUES (2, 'south');
-- check: SELECT dictGet('app.titles', 'title', 2) => south
