-- case: Comments of columns and tables follow the source, whatever they say.
CREATE TABLE crates (id INT PRIMARY KEY, mass BLOB COMMENT '[baton:hex] it''s ) ENGINE = x', side INT COMMENT 'cm') COMMENT 'baton_0123456789abcdef_1 TTL ';
INSERT INTO crates VALUES (1, 'x', 2);
-- step: start
-- check: SELECT comment = '[baton :hex] it''s ) ENGINE = x' FROM system.columns WHERE database = 'app' AND name = 'mass' => 1
ALTER TABLE crates CHANGE side edge INT COMMENT 'mm', MODIFY mass BLOB, ADD lid INT COMMENT 'größe';
INSERT INTO crates VALUES (2, 'y', 3, 4);
ALTER TABLE crates COMMENT = 'boxes';
-- check: SELECT name, comment FROM system.columns WHERE database = 'app' AND comment != '' ORDER BY name => edge	mm / lid	größe
-- check: SELECT comment FROM system.tables WHERE database = 'app' AND name = 'crates' => boxes
ALTER TABLE crates MODIFY id BIGINT COMMENT 'key';
-- check: SELECT count() FROM system.columns WHERE database = 'app' AND table = 'crates' AND comment != '' => 3
