-- case: A filter admits the rows that MySQL would, also as they cross it, after its column's collation changes, and in a changelog.
-- sources: [89].*|mariadb
-- config: tables.f.match=app[.](parcels|scans)
-- config: tables.f.where=(depot IN ('north', 'Süd') OR depot LIKE 'hub\_%') AND NOT grams > 500
-- config: table.changelog.list=app.parcels
-- unequal: app.parcels
-- unequal: app.scans
CREATE TABLE parcels (id INT PRIMARY KEY, depot VARCHAR(12) /*M! COLLATE utf8mb4_general_nopad_ci */, grams INT);
CREATE TABLE scans (depot VARCHAR(12), grams INT);
INSERT INTO parcels VALUES (1, 'NORTH', 10), (2, 'south', 10), (3, 'north', NULL), (4, 'north', 501);
INSERT INTO scans VALUES ('north', 1), ('south', 2);
-- step: start
INSERT INTO parcels VALUES (5, 'sud', 1), (6, 'hub_a', 1), (7, 'hubba', 1), (8, 'nörth', 1), (9, 'north ', 1);
UPDATE parcels SET grams = 900 WHERE id = 1;
UPDATE parcels SET grams = 500 WHERE id = 4;
UPDATE scans SET depot = IF(grams = 1, 'west', 'north');
-- check: SELECT id FROM app.parcels FINAL ORDER BY id => 4 / 5 / 6 / 8
-- check: SELECT count() FROM app.parcels WHERE id IN (2, 3, 7, 9) => 0
-- check: SELECT sum(_sign), sum(_sign * grams) FROM app.parcels__changes => 4	503
-- check: SELECT * FROM app.scans => north	2
-- step: baton verify
ALTER TABLE parcels MODIFY depot VARCHAR(12) COLLATE utf8mb4_bin;
INSERT INTO parcels VALUES (10, 'North', 1), (11, 'north  ', 1);
-- check: SELECT id FROM app.parcels FINAL ORDER BY id => 4 / 6 / 9 / 11
-- step: baton verify
ALTER TABLE parcels DROP COLUMN grams;
-- problem: TABLE_UNSUPPORTED
DROP TABLE parcels;
