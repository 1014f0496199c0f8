-- The source needs these in its configuration; the last two are MySQL's defaults:
--   gtid_mode = ON
--   enforce_gtid_consistency = ON
--   binlog_format = ROW
--   binlog_row_image = FULL
-- Keep binlog_expire_logs_seconds above the longest outage that you want to ride out.

CREATE USER baton IDENTIFIED BY RANDOM PASSWORD;
GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO baton;
-- Only for copying __changes tables, and tables without a key, while the server is busy.
GRANT LOCK TABLES ON *.* TO baton;
