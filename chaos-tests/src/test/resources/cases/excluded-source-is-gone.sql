-- case: AS SELECT leaks nothing of a table that is gone by the time that Baton reads the statement.
-- sources: (?!5.7$).*
-- config: table.exclude.list=app.vault,app[.].*_tmp
-- config: table.include.list=app[.].*
-- config: column.exclude.list=app_hr.people.salary
-- unequal: app.of_vault
-- unequal: app.of_tmp
-- unequal: app.staff
CREATE TABLE vault (id INT PRIMARY KEY, digits INT NOT NULL);
CREATE TABLE orders (id INT PRIMARY KEY, total INT NOT NULL);
CREATE DATABASE app_hr;
CREATE TABLE app_hr.people (id INT PRIMARY KEY, room INT NOT NULL, salary INT NOT NULL);
INSERT INTO vault VALUES (1, 1111);
INSERT INTO orders VALUES (1, 5);
INSERT INTO app_hr.people VALUES (1, 12, 2222);
-- step: start
-- step: stop
ALTER TABLE vault ADD pin INT NOT NULL DEFAULT 3333;
CREATE TABLE load_tmp (id INT PRIMARY KEY, token INT NOT NULL);
INSERT INTO load_tmp VALUES (1, 4444);
CREATE TABLE of_vault AS SELECT * FROM vault;
CREATE TABLE of_tmp AS SELECT token FROM load_tmp;
CREATE TABLE staff (PRIMARY KEY (id)) AS SELECT * FROM app_hr.people;
CREATE TABLE of_orders (PRIMARY KEY (id)) AS SELECT id FROM orders;
DROP TABLE vault, load_tmp, app_hr.people;
-- step: start
-- check: SELECT name FROM system.tables WHERE database = 'app' ORDER BY name => of_orders / orders / staff
-- check: SELECT * EXCEPT (_version, is_deleted) FROM app.staff FINAL => 1	12
