-- case: No part of a target, its changelog or a table that they replaced holds a deleted row for long, and the other rows keep their past.
-- config: tables.e.match=app.(clients|visits)
-- config: tables.e.erase.after=2s
-- config: tables.e.history=true
CREATE TABLE clients (id INT PRIMARY KEY, name VARCHAR(9));
CREATE TABLE visits (name VARCHAR(9));
INSERT INTO clients VALUES (1, 'stays'), (2, 'gone'), (3, 'gone');
INSERT INTO visits VALUES ('stays'), ('gone');
-- step: start
UPDATE clients SET name = CONCAT(name, '!');
DELETE FROM clients WHERE id > 1;
INSERT INTO clients VALUES (3, 'back');
DELETE FROM visits WHERE name = 'gone';
-- step: sync
-- eventually: SELECT id, name FROM app.clients ORDER BY id => 1	stays! / 3	back
-- eventually: SELECT name, _sign FROM app.clients__changes ORDER BY _version => stays	1 / stays	-1 / stays!	1 / back	1
-- eventually: SELECT name FROM app.visits__changes => stays
-- eventually: SELECT count() FROM system.tables WHERE name LIKE 'dropped%app_clients%' => 0
-- step: baton verify
-- step: baton pause
TRUNCATE clients;
INSERT INTO clients VALUES (1, 'new');
-- step: baton resume
-- step: sync
-- eventually: SELECT id, name, _sign FROM app.clients__changes => 1	new	1
-- step: baton verify
