-- The source needs a binlog, and these in its configuration, which are MySQL's defaults:
--   binlog_format = ROW
--   binlog_row_image = FULL
-- To follow MySQL's failover to a replica, it also needs gtid_mode = ON.
-- Keep the binlog for longer than the longest outage that you want to ride out.

-- On MySQL 5.7 and MariaDB: IDENTIFIED BY 'a password'.
CREATE USER baton IDENTIFIED BY RANDOM PASSWORD;
GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO baton;
-- Only for copying __changes tables, and tables without a key, while the server is busy.
GRANT LOCK TABLES ON *.* TO baton;
