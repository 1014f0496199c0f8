-- case: Times in the formats from before MySQL 5.6 arrive as the same values.
-- sources: mariadb
SET GLOBAL mysql56_temporal_format = OFF;
CREATE TABLE old (id DATETIME PRIMARY KEY, span TIME, stamp TIMESTAMP NULL);
CREATE DATABASE elsewhere;
CREATE TABLE elsewhere.fine (id INT PRIMARY KEY, at DATETIME(6), span TIME(3));
SET GLOBAL mysql56_temporal_format = ON;
-- step: start
INSERT INTO elsewhere.fine VALUES (1, '2024-01-01 01:02:03.456789', '-1:2:3.4'), (2, NULL, '0:0:1');
INSERT INTO old VALUES ('2024-02-29 23:59:58', '-838:59:59', '2038-01-01 01:02:03'), ('1900-01-01', '00:00:01', NULL), ('2299-12-31', '838:59:59', '1970-01-02');
UPDATE old SET id = '2000-01-01 12:00:00', span = '-00:00:01' WHERE stamp IS NULL;
DROP DATABASE elsewhere;
-- check: SELECT count(), sum(_version % 2) FROM app.old FINAL => 3	0
