-- case: Rules name and shape targets, hold through schema changes, and reach live tables when they change or go.
-- sources: (?!5).*
-- config: tables.orders.match=app[.](orders)
-- config: tables.orders.target=app.fact_$1
-- config: tables.orders.partition.by=toYYYYMM( placed )
-- config: tables.orders.order.by=(region, toDate(placed))
-- config: tables.orders.codecs.NOTE=ZSTD(3)
-- config: tables.orders.settings=index_granularity=1024
-- config: tables.visits.match=app[.]visits
-- config: tables.visits.ttl=seen + INTERVAL 1 YEAR
-- config: tables.clicks.match=app[.]clicks
-- config: tables.clicks.order.by=page
-- config: column.include.list=app[.](visits|clicks)[.].*,app[.]orders[.](id|placed|region|area|note)
-- unequal: app.orders
CREATE TABLE orders (id INT PRIMARY KEY, placed DATETIME NOT NULL, region INT, note TEXT, card CHAR(4));
CREATE TABLE visits (id INT PRIMARY KEY, seen DATETIME NOT NULL);
CREATE TABLE clicks (page INT NOT NULL);
INSERT INTO orders VALUES (1, '2025-03-31 22:00:00', 4, 'a', '1111'), (2, '2025-03-02 08:00:00', NULL, 'b', '2222');
INSERT INTO visits VALUES (1, NOW()), (2, '2001-01-01');
INSERT INTO clicks VALUES (7), (7);
-- step: start
-- view: app.fact_orders
UPDATE orders SET region = 5, placed = '2025-04-01 02:00:00' WHERE id = 1;
DELETE FROM clicks LIMIT 1;
-- check: SELECT id, region FROM app.fact_orders FINAL ORDER BY id => 1	5 / 2	\N
-- check: SELECT name, partition_key, sorting_key, engine_full LIKE '%index_granularity = 1024%' FROM system.tables WHERE database = 'app' AND name IN ('fact_orders', 'clicks__changes') ORDER BY name => clicks__changes		page, _version	0 / fact_orders	toYYYYMM(placed)	region, toDate(placed), id	1
-- check: SELECT name, compression_codec FROM system.columns WHERE database = 'app' AND table = 'fact_orders' AND name IN ('note', 'card') => note	CODEC(ZSTD(3))
-- clickhouse: OPTIMIZE TABLE app.visits FINAL
-- check: SELECT id FROM app.visits FINAL => 1
ALTER TABLE orders RENAME COLUMN region TO area;
UPDATE orders SET area = 6 WHERE id = 2;
-- check: SELECT sorting_key FROM system.tables WHERE database = 'app' AND name = 'fact_orders' => area, toDate(placed), id
-- step: stop
-- config: tables.orders.order.by=area
-- config: tables.orders.partition.by=
-- config: tables.orders.codecs.NOTE=
-- config: tables.visits.ttl=
UPDATE orders SET area = 7 WHERE id = 1;
-- step: start
UPDATE orders SET area = 8 WHERE id = 2;
-- check: SELECT id, area, note FROM app.fact_orders FINAL ORDER BY id => 1	7	a / 2	8	b
-- check: SELECT partition_key, sorting_key, create_table_query LIKE '%CODEC%', engine_full LIKE '%index_granularity = 1024%' FROM system.tables WHERE database = 'app' AND name = 'fact_orders' => 	area, id	0	1
-- check: SELECT count(), uniqExact(version) FROM app.fact_orders_seen => 8	8
-- check: SELECT id FROM app.visits FINAL ORDER BY id => 1 / 2
-- step: baton verify
