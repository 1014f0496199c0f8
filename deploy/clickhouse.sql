-- Baton's user, for every replica. Choose a password, and write your target databases for "shop".
CREATE USER baton IDENTIFIED BY 'change-me';

-- For Baton's own tables. Once it exists, "baton check" can tell whether KeeperMap works.
CREATE DATABASE IF NOT EXISTS baton;

-- The targets, and the database of Baton's own tables. TRUNCATE and the SYSTEM grants are for replicas.
GRANT SELECT, INSERT, ALTER TABLE, TRUNCATE, CREATE DATABASE, CREATE TABLE, CREATE VIEW, DROP TABLE, DROP VIEW, SYSTEM SYNC REPLICA, SYSTEM DROP REPLICA ON shop.* TO baton;
GRANT SELECT, INSERT, ALTER TABLE, TRUNCATE, CREATE DATABASE, CREATE TABLE, CREATE VIEW, DROP TABLE, DROP VIEW, SYSTEM SYNC REPLICA, SYSTEM DROP REPLICA ON baton.* TO baton;

-- Names and definitions, no rows: to find the views on a target, in whatever database they are.
GRANT SHOW ON *.* TO baton;

GRANT SELECT ON system.clusters TO baton;
GRANT SELECT ON system.detached_tables TO baton;
GRANT SELECT ON system.dropped_tables TO baton;
GRANT SELECT ON system.macros TO baton;
GRANT SELECT ON system.merge_tree_settings TO baton;
GRANT SELECT ON system.mutations TO baton;
GRANT SELECT ON system.parts TO baton;
GRANT SELECT ON system.processes TO baton;
GRANT SELECT ON system.replicas TO baton;
GRANT SELECT ON system.replicated_merge_tree_settings TO baton;
GRANT SELECT ON system.replication_queue TO baton;

-- For "baton check" and "baton reload", which try table rules on a temporary table.
GRANT CREATE ARBITRARY TEMPORARY TABLE ON *.* TO baton;

-- Only with clickhouse.cluster.
GRANT CLUSTER ON *.* TO baton;

-- Only if that cluster has several shards: for the Distributed tables, and to move rows between shards.
GRANT REMOTE ON *.* TO baton;
GRANT TABLE ENGINE ON Distributed TO baton;

-- Only where table_engines_require_grant is on.
GRANT TABLE ENGINE ON KeeperMap TO baton;
GRANT TABLE ENGINE ON `Null` TO baton;
GRANT TABLE ENGINE ON MergeTree TO baton;
GRANT TABLE ENGINE ON ReplacingMergeTree TO baton;
GRANT TABLE ENGINE ON ReplicatedMergeTree TO baton;
GRANT TABLE ENGINE ON ReplicatedReplacingMergeTree TO baton;
-- These two are for "baton view create".
GRANT TABLE ENGINE ON AggregatingMergeTree TO baton;
GRANT TABLE ENGINE ON ReplicatedAggregatingMergeTree TO baton;
