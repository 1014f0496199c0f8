-- case: Cascades keep the sums of changelogs exact, follow a collation, and pass through tables that are not captured.
-- config: table.changelog.list=app.items
-- config: table.include.list=app[.](items|tags|notes)
-- unequal: app.shops
-- unequal: app.shelves
CREATE TABLE shops (code VARCHAR(9) PRIMARY KEY) COLLATE utf8mb4_unicode_520_ci;
CREATE TABLE items (id INT PRIMARY KEY, shop VARCHAR(9), cents INT NOT NULL, FOREIGN KEY (shop) REFERENCES shops (code) ON DELETE CASCADE ON UPDATE CASCADE) COLLATE utf8mb4_unicode_520_ci;
CREATE TABLE tags (item INT, word VARCHAR(9), FOREIGN KEY (item) REFERENCES items (id) ON DELETE SET NULL);
CREATE TABLE shelves (id INT PRIMARY KEY, shop VARCHAR(9), FOREIGN KEY (shop) REFERENCES shops (code) ON DELETE CASCADE ON UPDATE CASCADE) COLLATE utf8mb4_unicode_520_ci;
CREATE TABLE notes (id INT PRIMARY KEY, shelf INT, FOREIGN KEY (shelf) REFERENCES shelves (id) ON DELETE CASCADE);
INSERT INTO shops VALUES ('cafe'), ('mill');
INSERT INTO items VALUES (1, 'cafe', 100), (2, 'CAFÉ', 200), (3, 'mill', 400);
INSERT INTO tags VALUES (1, 'hot'), (1, 'hot'), (3, 'dry');
INSERT INTO shelves VALUES (1, 'cafe'), (2, 'mill');
INSERT INTO notes VALUES (1, 1), (2, 2);
-- step: start
DELETE FROM shops WHERE code = 'cafe';
UPDATE shops SET code = 'barn' WHERE code = 'mill';
UPDATE items SET cents = 500 WHERE id = 3;
-- check: SELECT shop, sum(_sign), sum(_sign * cents) FROM app.items__changes GROUP BY shop HAVING sum(_sign) != 0 OR sum(_sign * cents) != 0 => barn	1	500
UPDATE shops SET code = 'silo';
-- check: SELECT shop FROM app.items__changes GROUP BY shop HAVING sum(_sign) != 0 => silo
UPDATE shops SET code = 'barn';
-- check: SELECT shop FROM app.items__changes GROUP BY shop HAVING sum(_sign) != 0 => barn
UPDATE shops SET code = 'silo';
-- check: SELECT shop FROM app.items__changes GROUP BY shop HAVING sum(_sign) != 0 => silo
UPDATE shops SET code = 'barn';
-- check: SELECT shop FROM app.items__changes GROUP BY shop HAVING sum(_sign) != 0 => barn
-- check: SELECT item, word FROM app.tags ORDER BY item => 3	dry / \N	hot / \N	hot
-- check: SELECT id FROM app.notes FINAL => 2
-- check: SELECT count() FROM baton.schema_history_events WHERE cluster LIKE '%cascade_changelogs' AND kind = 'REPAIR' AND detail NOT LIKE 'app.notes%' => 0
-- step: baton verify
