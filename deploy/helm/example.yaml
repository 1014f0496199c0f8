# Copy this file, and write your servers into it. values.yaml lists what else you can set.
image:
  repository: registry.example.com/baton

config:
  name: shop
  database.hostname: mysql.example.com
  database.include.list: shop
  # ClickHouse 24.8 or later. Name each replica's own Service, or one that balances over them.
  clickhouse.server.urls: http://ch1.example.com:8123,http://ch2.example.com:8123,http://ch3.example.com:8123
  # Without it, the nodes elect through ClickHouse.
  keeper.connect: keeper1.example.com:9181,keeper2.example.com:9181,keeper3.example.com:9181
