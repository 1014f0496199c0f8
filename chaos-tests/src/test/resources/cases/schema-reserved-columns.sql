-- case: Source columns named is_deleted or _version are plain data.
CREATE TABLE posts (id INT PRIMARY KEY, is_deleted TINYINT NOT NULL, _version INT NOT NULL);
INSERT INTO posts VALUES (1, 1, 9), (2, 0, 9), (3, 0, 9);
-- step: start
UPDATE posts SET is_deleted = 1, _version = 1 WHERE id = 2;
DELETE FROM posts WHERE id = 3;
INSERT INTO posts VALUES (4, 5, 0);
-- check: SELECT name FROM system.columns WHERE database = 'app' AND table = 'posts' AND name IN ('_is_deleted', '__version') ORDER BY name => __version / _is_deleted
-- check: SELECT id, is_deleted, _version FROM app.posts FINAL ORDER BY id => 1	1	9 / 2	1	1 / 4	5	0
