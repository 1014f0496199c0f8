-- case: Without GTIDs, and through each mode up to ON, every change arrives once, with no new snapshot.
-- sources: .*-nogtid
CREATE TABLE log (id INT PRIMARY KEY);
-- step: start
-- view: app.log
INSERT INTO log VALUES (1);
XA START 'a';
INSERT INTO log VALUES (2);
XA END 'a';
XA PREPARE 'a';
-- step: sync
FLUSH BINARY LOGS;
INSERT INTO log VALUES (3);
-- step: kill leader
XA COMMIT 'a';
SET GLOBAL enforce_gtid_consistency = ON;
SET GLOBAL gtid_mode = OFF_PERMISSIVE;
INSERT INTO log VALUES (4);
SET GLOBAL gtid_mode = ON_PERMISSIVE;
INSERT INTO log VALUES (5);
XA START 'b';
INSERT INTO log VALUES (6);
XA END 'b';
XA PREPARE 'b';
-- step: sync
SET gtid_next = ANONYMOUS;
INSERT INTO log VALUES (7);
-- step: kill leader
XA COMMIT 'b';
-- step: sync
SET GLOBAL gtid_mode = ON;
INSERT INTO log VALUES (8);
-- step: sync
-- step: kill leader
INSERT INTO log VALUES (9);
-- check: SELECT count(), sum(_version % 2) FROM app.log FINAL => 9	0
-- check: SELECT count() FROM app.log_seen => 9
-- step: stop
SET GLOBAL gtid_mode = ON_PERMISSIVE;
SET GLOBAL gtid_mode = OFF_PERMISSIVE;
SET GLOBAL gtid_mode = OFF;
SET GLOBAL enforce_gtid_consistency = OFF;
INSERT INTO log VALUES (10);
-- step: launch
-- problem: SOURCE_LACKS_TRANSACTIONS
-- step: baton resync --all
-- step: sync
-- step: stop
INSERT INTO log VALUES (11);
SET GLOBAL enforce_gtid_consistency = ON;
SET GLOBAL gtid_mode = OFF_PERMISSIVE;
SET GLOBAL gtid_mode = ON_PERMISSIVE;
SET GLOBAL gtid_mode = ON;
INSERT INTO log VALUES (12);
-- step: launch
-- problem: UNSUPPORTED_EVENT
SET GLOBAL gtid_mode = ON_PERMISSIVE;
-- check: SELECT count() FROM app.log FINAL WHERE id > 10 AND _version % 2 = 0 => 2
SET GLOBAL gtid_mode = OFF_PERMISSIVE;
SET GLOBAL gtid_mode = OFF;
SET GLOBAL enforce_gtid_consistency = OFF;
