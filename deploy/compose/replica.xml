<clickhouse>
  <interserver_http_host from_env="REPLICA"/>
  <macros>
    <shard>1</shard>
    <replica from_env="REPLICA"/>
  </macros>
  <zookeeper>
    <node><host>keeper-1</host><port>9181</port></node>
    <node><host>keeper-2</host><port>9181</port></node>
    <node><host>keeper-3</host><port>9181</port></node>
  </zookeeper>
  <remote_servers>
    <shop>
      <secret>local-cluster</secret>
      <shard>
        <internal_replication>true</internal_replication>
        <replica><host>clickhouse-1</host><port>9000</port></replica>
        <replica><host>clickhouse-2</host><port>9000</port></replica>
        <replica><host>clickhouse-3</host><port>9000</port></replica>
      </shard>
    </shop>
  </remote_servers>
</clickhouse>
