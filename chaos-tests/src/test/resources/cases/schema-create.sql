-- case: Tables made with LIKE or AS SELECT are followed, and a CREATE that does nothing changes nothing.
CREATE TABLE plans (id INT PRIMARY KEY, price INT UNSIGNED NOT NULL);
INSERT INTO plans VALUES (1, 4000000000), (2, 20);
-- step: start
CREATE TABLE plans_like LIKE plans;
INSERT INTO plans_like SELECT * FROM plans;
CREATE TABLE plans_keyed (PRIMARY KEY (id)) AS SELECT id, price + 1 AS raised FROM plans;
CREATE TABLE IF NOT EXISTS plans (other INT PRIMARY KEY);
INSERT INTO plans VALUES (3, 30);
-- check: SELECT id, price FROM app.plans_like FINAL ORDER BY id => 1	4000000000 / 2	20
-- check: SELECT id, raised FROM app.plans_keyed FINAL ORDER BY id => 1	4000000001 / 2	21
