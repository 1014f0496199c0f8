-- case: An excluded table stays out through a rename, LIKE and AS SELECT; one that was excluded only while it was built comes in.
-- sources: (?!5.7$).*
-- config: table.exclude.list=app.vault,app[.].*_tmp,.*[.]_.+_gho,app_load[.].*
-- unequal: app.safe
-- unequal: app.alike
-- unequal: app.selected
CREATE TABLE vault (id INT PRIMARY KEY, digits INT NOT NULL);
CREATE TABLE prices_tmp (id INT PRIMARY KEY);
CREATE DATABASE app_load;
CREATE TABLE app_load.rates (rate INT PRIMARY KEY);
INSERT INTO vault VALUES (1, 1111);
INSERT INTO prices_tmp VALUES (7);
-- step: baton check
-- step: launch
-- step: sync
CREATE TABLE alike LIKE vault;
INSERT INTO alike SELECT * FROM vault;
CREATE TABLE selected AS SELECT * FROM vault;
RENAME TABLE vault TO safe, prices_tmp TO prices, app_load.rates TO rates;
INSERT INTO safe VALUES (2, 2222);
-- step: sync
-- step: baton resync --all
-- check: SELECT name FROM system.tables WHERE database = 'app' ORDER BY name => prices / rates
