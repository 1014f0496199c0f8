-- case: A copy in chunks reads each row once and ends, where the key's collation orders otherwise than its bytes, under writes and a kill.
-- config: incremental.snapshot.chunk.size=200
CREATE TABLE words (lang VARCHAR(4), word VARCHAR(20), n INT NOT NULL, PRIMARY KEY (lang, word)) COLLATE utf8mb4_0900_ai_ci;
SET SESSION cte_max_recursion_depth = 20000;
INSERT INTO words WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 20000)
  SELECT ELT(1 + n % 3, 'de', 'EN', 'ém'), CONCAT(ELT(1 + n % 7, 'a', 'B', 'ç', 'Z', '_', 'Ä', 'ß'), n), n FROM s;
-- step: launch
UPDATE words SET n = n + 1000000 WHERE n % 50 = 0;
DELETE FROM words WHERE n % 101 = 0;
-- step: kill leader
UPDATE words SET word = CONCAT('A-', word) WHERE lang = 'ém' AND n % 40 = 1;
INSERT INTO words VALUES ('aa', 'first', 1), ('ZZ', 'last', 2);
-- check: SELECT count(), sum(n) FROM app.words FINAL => 19804	595020502
