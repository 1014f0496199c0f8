-- case: Changelogs and tables without a key stay exact through JSON differences, partial images, XA and statements.
-- config: table.changelog.list=app.carts
CREATE TABLE carts (id INT PRIMARY KEY, n INT NOT NULL, doc JSON);
CREATE TABLE scans (gate VARCHAR(8), n INT NOT NULL, doc JSON);
INSERT INTO carts SELECT n, n, JSON_OBJECT('a', 1, 'b', REPEAT('b', 99)) FROM (SELECT 1 AS n UNION SELECT 2 UNION SELECT 3) AS three;
INSERT INTO scans SELECT 'north', 5, doc FROM carts;
-- step: start
SET @newer = 1 /*!80003 , binlog_row_value_options = 'PARTIAL_JSON' */;
XA START 'both';
UPDATE carts SET n = n + 10, doc = JSON_SET(doc, '$.a', 2) WHERE id = 1;
UPDATE scans SET doc = JSON_REMOVE(doc, '$.b') LIMIT 1;
XA END 'both';
XA PREPARE 'both';
XA COMMIT 'both';
SET SESSION binlog_row_image = 'MINIMAL';
UPDATE scans SET n = 6 WHERE JSON_EXTRACT(doc, '$.b') IS NULL;
-- check: SELECT _sign, n, JSONExtractInt(doc, 'a') FROM app.carts__changes WHERE _version % 2 = 0 ORDER BY _version => -1	1	1 / 1	11	2
-- check: SELECT _sign, n, JSONLength(doc) FROM app.scans__changes WHERE _version % 2 = 0 ORDER BY _version => -1	5	2 / 1	5	1 / -1	5	1 / 1	6	1
SET SESSION binlog_row_image = 'MINIMAL';
DELETE FROM carts WHERE id = 2;
-- check: SELECT sum(_sign), sum(_sign * n) FROM app.carts__changes => 2	14
SET SESSION binlog_format = 'STATEMENT';
UPDATE carts, scans SET carts.n = 20, scans.n = 7 WHERE carts.id = 1 AND scans.n = 5;
-- step: sleep 0.3
SET SESSION binlog_format = 'STATEMENT';
DELETE FROM scans WHERE n = 6;
INSERT INTO carts VALUES (4, 4, NULL);
-- check: SELECT sum(_sign), sum(_sign * n) FROM app.carts__changes => 3	27
-- check: SELECT sum(_sign), sum(_sign * n) FROM app.scans__changes => 2	14
