-- case: Prepared XA transactions outlive a restart of the source, also compressed, with savepoints or JSON differences.
CREATE TABLE orders (id INT PRIMARY KEY, doc JSON NOT NULL);
INSERT INTO orders VALUES (1, JSON_OBJECT('state', 'open', 'note', REPEAT('n', 200))), (2, '{}');
-- step: start
-- view: app.orders
SET @newer = 1 /*!80020 , binlog_transaction_compression = ON, binlog_row_value_options = 'PARTIAL_JSON' */;
XA START 'it''s', 0x00FF, 7;
UPDATE orders SET doc = JSON_REMOVE(JSON_SET(doc, '$.state', 'paid'), '$.note') WHERE id = 1;
SAVEPOINT s;
INSERT INTO orders VALUES (3, '3');
ROLLBACK TO s;
XA END 'it''s', 0x00FF, 7;
XA PREPARE 'it''s', 0x00FF, 7;
-- step: sleep 0
XA START 'it''s';
DELETE FROM orders WHERE id = 2;
XA END 'it''s';
XA PREPARE 'it''s';
-- step: sleep 0
INSERT INTO orders VALUES (0, '0');
-- step: sync
-- step: mysql restart
XA ROLLBACK 'it''s';
XA COMMIT 'it''s', 0x00FF, 7;
-- check: SELECT id, doc, _version % 2 FROM app.orders FINAL ORDER BY id => 0	0	0 / 1	{"state": "paid"}	0 / 2	{}	1
-- check: SELECT count() FROM app.orders_seen => 2
