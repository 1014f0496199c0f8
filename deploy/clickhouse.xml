<!-- For config.d/ on every replica. The server also needs its <zookeeper> section. -->
<clickhouse>
  <!-- Switches on the KeeperMap engine, which holds Baton's ledger. -->
  <keeper_map_path_prefix>/keeper_map</keeper_map_path_prefix>
</clickhouse>
