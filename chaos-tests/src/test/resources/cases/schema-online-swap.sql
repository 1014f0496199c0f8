-- case: The swaps of gh-ost and pt-online-schema-change keep the target, its views and its history, whether or not their working tables are chosen.
-- config: buffer.flush.time.ms=20
-- config: ignore_delete=true
-- config: table.exclude.list=app._+stock_.*
-- config: table.changelog.list=app.orders
-- unequal: app.orders
-- unequal: app.stock
CREATE TABLE orders (id INT PRIMARY KEY, n INT NOT NULL);
CREATE TABLE stock LIKE orders;
INSERT INTO orders VALUES (1, 10), (2, 20);
INSERT INTO stock VALUES (1, 10), (2, 20);
-- step: start
-- view: app.orders
-- view: app.stock
-- clickhouse: ALTER TABLE app.orders ADD INDEX tuned n TYPE minmax
DELETE FROM orders WHERE id = 2;
DELETE FROM stock WHERE id = 2;
create /* gh-ost */ table `app`.`_orders_ghc` (id bigint unsigned auto_increment, last_update timestamp not null DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP, hint varchar(64) charset ascii not null, value varchar(4096) charset ascii not null, primary key(id), unique key hint_uidx(hint)) auto_increment=256;
create /* gh-ost */ table `app`.`_orders_gho` like `app`.`orders`;
alter /* gh-ost */ table `app`.`_orders_gho` add column state varchar(9) not null default 'new', modify n bigint not null;
insert /* gh-ost */ ignore into `app`.`_orders_gho` (id, n) (select id, n from `app`.`orders` force index (`PRIMARY`) lock in share mode);
create /* gh-ost */ table `app`.`_orders_del` (id int auto_increment primary key) engine=InnoDB comment='ghost-cut-over-sentry';
drop /* gh-ost */ table if exists `app`.`_orders_del`;
rename /* gh-ost */ table `app`.`orders` to `app`.`_orders_del`, `app`.`_orders_gho` to `app`.`orders`;
INSERT INTO orders VALUES (3, 30, 'paid');
drop /* gh-ost */ table if exists `app`.`_orders_ghc`;
CREATE TABLE `app`.`__stock_new` (`id` int NOT NULL, `n` int NOT NULL, PRIMARY KEY (`id`)) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
ALTER TABLE `app`.`__stock_new` ADD COLUMN place INT, DROP PRIMARY KEY, ADD PRIMARY KEY (n, id);
CREATE TRIGGER `pt_osc_app_stock_ins` AFTER INSERT ON `app`.`stock` FOR EACH ROW REPLACE INTO `app`.`__stock_new` (`id`, `n`) VALUES (NEW.`id`, NEW.`n`);
INSERT LOW_PRIORITY IGNORE INTO `app`.`__stock_new` (`id`, `n`) SELECT `id`, `n` FROM `app`.`stock` LOCK IN SHARE MODE;
INSERT INTO stock VALUES (3, 30);
RENAME TABLE `app`.`stock` TO `app`.`_stock_old`, `app`.`__stock_new` TO `app`.`stock`;
INSERT INTO stock VALUES (4, 40, 7);
DROP TABLE IF EXISTS `app`.`_stock_old`;
-- check: SELECT id, n, state FROM app.orders FINAL ORDER BY id => 1	10	new / 2	20	 / 3	30	paid
-- check: SELECT id, n, place FROM app.stock FINAL ORDER BY id => 1	10	\N / 2	20	\N / 3	30	\N / 4	40	7
-- check: SELECT (SELECT count() FROM app.orders_seen), (SELECT count() FROM app.stock_seen), (SELECT count() FROM system.data_skipping_indices WHERE database = 'app' AND table = 'orders') => 1	2	1
-- check: SELECT state, sum(_sign * n) FROM app.orders__changes GROUP BY state HAVING sum(_sign) <> 0 ORDER BY state => new	10 / paid	30
-- check: SELECT groupArray(name) FROM system.tables WHERE database = 'app' AND startsWith(name, '_') => ['_orders_del']
