-- case: A new salt halts an archive that is sorted by a hashed column, instead of doubling its rows.
-- config: tables.k.match=app.kept
-- config: tables.k.keep=deletes
-- config: tables.k.hash=mail
-- config: tables.k.order.by=mail
-- config: hash.salt=one
-- unequal: app.kept
CREATE TABLE kept (id INT PRIMARY KEY, mail VARCHAR(9) NOT NULL);
INSERT INTO kept VALUES (1, 'a@x');
-- step: start
-- step: stop
-- config: hash.salt=two
-- step: launch
-- problem: TABLE_UNSUPPORTED
-- step: stop
-- config: hash.salt=one
-- step: start
-- check: SELECT mail = lower(hex(SHA256('onea@x'))) FROM app.kept FINAL => 1
