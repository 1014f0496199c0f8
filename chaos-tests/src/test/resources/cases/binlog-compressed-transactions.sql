-- case: Compressed transactions arrive like any others, once, also when the leader dies among them.
-- sources: [89].*
-- config: table.changelog.list=app.readings
CREATE TABLE readings (id INT PRIMARY KEY, n INT NOT NULL, unit VARCHAR(20) NOT NULL, took TIME NOT NULL, y YEAR NOT NULL);
-- step: start
-- view: app.readings
SET SESSION binlog_transaction_compression = ON;
INSERT INTO readings SELECT n, n % 100, 'µg/m³', '-01:00:00', 0 FROM numbers.s WHERE n <= 20000;
-- step: kill leader
SET SESSION binlog_transaction_compression = ON;
BEGIN;
UPDATE readings SET n = n + 1 WHERE id <= 5000;
DELETE FROM readings WHERE id > 19000;
COMMIT;
SET SESSION binlog_transaction_compression = OFF;
UPDATE readings SET n = 1000 WHERE id = 1;
-- check: SELECT count(), sum(n), unit, took, y FROM app.readings FINAL GROUP BY ALL => 19000	946498	µg/m³	-01:00:00	0
-- check: SELECT sum(_sign), sum(_sign * n) FROM app.readings__changes => 19000	946498
-- check: SELECT count(), uniqExact(version) FROM app.readings_seen => 26001	26001
