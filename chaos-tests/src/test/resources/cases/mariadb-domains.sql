-- case: Transactions of several domains and servers, with gaps in their numbers, arrive once through a change of leader.
-- sources: mariadb
CREATE TABLE log (id INT PRIMARY KEY);
SET gtid_domain_id = 1;
INSERT INTO log VALUES (1);
-- step: start
-- view: app.log
SET gtid_domain_id = 2, server_id = 77;
INSERT INTO log VALUES (2);
SET gtid_seq_no = 1000;
XA START 'a';
INSERT INTO log VALUES (3);
XA END 'a';
XA PREPARE 'a';
-- step: sync
SET gtid_domain_id = 2;
INSERT INTO log VALUES (4);
SET gtid_domain_id = 1;
INSERT INTO log VALUES (5);
FLUSH BINARY LOGS;
-- step: sync
-- step: kill leader
XA COMMIT 'a';
INSERT INTO log VALUES (6);
-- check: SELECT count(), sum(_version % 2) FROM app.log FINAL => 6	1
-- check: SELECT count() FROM app.log_seen => 5
