-- case: A row larger than one packet of MySQL's protocol arrives whole, and so does what follows it.
-- unequal: app.scans
CREATE TABLE scans (id INT PRIMARY KEY, image LONGBLOB NOT NULL);
-- step: start
INSERT INTO scans VALUES (1, REPEAT('0123456789', 1800000));
UPDATE scans SET image = CONCAT(image, 'end');
INSERT INTO scans VALUES (2, 'small');
-- check: SELECT id, length(image), countSubstrings(image, '0123456789'), right(image, 4) FROM app.scans FINAL ORDER BY id => 1	18000003	1800000	9end / 2	5	0	mall
