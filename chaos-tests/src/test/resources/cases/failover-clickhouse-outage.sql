-- case: Nothing is lost or doubled when one replica goes away, or all of them do and the leader dies meanwhile.
-- config: table.changelog.list=app.payments
CREATE TABLE payments (id INT PRIMARY KEY, cents INT NOT NULL);
-- step: start
-- view: app.payments
INSERT INTO payments SELECT n, n FROM numbers.s WHERE n <= 1000;
-- step: replica down
INSERT INTO payments SELECT id + 1000, cents FROM payments;
-- step: sync
-- step: replica up
UPDATE payments SET cents = cents + 1 WHERE id % 2 = 0;
-- step: clickhouse down
DELETE FROM payments WHERE id % 10 = 0;
ALTER TABLE payments ADD COLUMN note VARCHAR(10);
INSERT INTO payments VALUES (5000, 5, 'outage');
-- step: sleep 10
-- step: kill leader
UPDATE payments SET cents = cents * 2 WHERE id <= 100;
-- step: sleep 5
-- step: clickhouse up
-- check: SELECT count(), sum(cents), count(note) FROM app.payments FINAL => 1801	905345	1
-- check: SELECT sum(_sign), sum(_sign * cents) FROM app.payments__changes => 1801	905345
-- check: SELECT count(), uniqExact(version) FROM app.payments_seen => 3291	3291
