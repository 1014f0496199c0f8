-- case: NULL stays NULL in a column that has a default.
CREATE TABLE prefs (id INT PRIMARY KEY, retries INT DEFAULT 3, lang VARCHAR(8) DEFAULT 'en', fee DECIMAL(6,2) DEFAULT 1.25,
  tier ENUM('free', 'paid') DEFAULT 'free', since DATETIME DEFAULT '2020-01-01 00:00:00');
INSERT INTO prefs VALUES (1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO prefs (id) VALUES (2);
-- step: start
INSERT INTO prefs VALUES (101, NULL, NULL, NULL, NULL, NULL);
INSERT INTO prefs (id) VALUES (102);
-- check: SELECT count(), retries, lang, fee, tier, since FROM app.prefs FINAL GROUP BY ALL ORDER BY min(id) => 2	\N	\N	\N	\N	\N / 2	3	en	1.25	free	2020-01-01 00:00:00
