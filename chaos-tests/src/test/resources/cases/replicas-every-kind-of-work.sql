-- case: A snapshot, the stream, each kind of schema change, a resync and a repair end alike on every replica, and views count right.
-- sources: (?!5).*
-- config: table.changelog.list=app.orders
CREATE DATABASE app_other;
CREATE TABLE orders (id INT PRIMARY KEY, n INT NOT NULL, note VARCHAR(9));
CREATE TABLE a (id INT PRIMARY KEY, n INT NOT NULL);
CREATE TABLE b LIKE a;
CREATE TABLE keyless (n INT NOT NULL);
INSERT INTO orders VALUES (1, 10, 'x'), (2, 20, 'y');
INSERT INTO a VALUES (1, 1), (2, 2);
INSERT INTO b VALUES (3, 3);
INSERT INTO keyless VALUES (1), (1);
-- step: start
-- view: app.orders
UPDATE orders SET n = n + 1;
ALTER TABLE orders ADD later INT NOT NULL DEFAULT 7, RENAME COLUMN note TO memo, MODIFY n BIGINT NOT NULL;
ALTER TABLE orders MODIFY id BIGINT;
DELETE FROM orders WHERE id = 1;
RENAME TABLE a TO t, b TO a, t TO b;
TRUNCATE a;
INSERT INTO a VALUES (4, 4);
RENAME TABLE b TO app_other.b;
CREATE TABLE brief LIKE a;
DROP TABLE brief;
ALTER TABLE keyless ADD m INT;
DELETE FROM keyless LIMIT 1;
-- check: SELECT count(), uniqExact(version) FROM app.orders_seen => 3	3
-- clickhouse: INSERT INTO app.a (id, n, _version) VALUES (99, 0, 1)
-- clickhouse: INSERT INTO app.orders (id, n, _version) VALUES (99, 0, 1)
-- clickhouse: INSERT INTO app.keyless__changes (n, _version, _sign) VALUES (99, 1, 1)
-- step: baton resync app.a
-- step: baton verify --repair
-- check: SELECT sum(_sign), sum(_sign * n) FROM app.orders__changes => 1	21
