package dev.baton.node.config;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A key of Altinity's sink connector, or of Debezium within it, that Baton has no use for.
 *
 * @param name ends in {@code *} if it stands for all that begin so
 * @param harmless the values that may be ignored, since the data is the same without them
 * @param why ends a warning about a harmless value
 * @param instead ends the error about any other
 */
record IgnoredKey(String name, Predicate<String> harmless, String why, String instead) {
  private static final String OFF = "false|no|off";

  static final List<IgnoredKey> ALL =
      Stream.of(
              only(
                  "connector.class",
                  ".*\\.MySqlConnector",
                  "Baton reads only MySQL",
                  "names a connector for another database, and Baton reads only MySQL. Keep Altinity's connector for this source."),
              only(
                  "disable.ddl",
                  OFF,
                  "Baton follows schema changes",
                  "can't be kept: Baton follows every schema change. Remove it; disable.drop.truncate keeps what the source drops."),
              Stream.of(
                  new IgnoredKey(
                      "ignore.ddl.regex",
                      IgnoredDdl::changesNoTarget,
                      "it names only statements that change no target",
                      "can't be kept: it may match a change of a table, and Baton follows every one. Remove it; disable.drop.truncate keeps what the source drops.")),
              only(
                  "ignore.delete",
                  OFF,
                  "it is off",
                  "is not read by the connector, which has applied every delete. Write ignore_delete to keep deleted rows from now on, or remove it."),
              only(
                  "clickhouse.common.database.prefix",
                  "",
                  "it is empty",
                  "can't be kept, and the rows would go to other databases. Name each in clickhouse.database.override.map, and remove it."),
              only(
                  "clickhouse.table.schema.prefix clickhouse.database.schema.suffix",
                  OFF,
                  "it is off",
                  "can't be kept: it names targets after PostgreSQL's schemas. Remove it."),
              only(
                  "skip_replica_start",
                  OFF,
                  "Baton streams from its start",
                  "can't be kept: Baton writes as soon as it runs. Remove it, and start Baton when it is time; \"baton pause\" stops it."),
              only(
                  """
                  store.raw.data store.kafka.metadata replication.history.enable
                  replication.history.replication_log_only""",
                  OFF,
                  "it is off",
                  "fills columns or tables that Baton would leave empty. Remove it if you can do without them; table.changelog.list keeps every change."),
              only(
                  "clickhouse.topic2table.map",
                  "",
                  "it is empty",
                  "can't be kept. Name each target in tables.LABEL.target, and remove it."),
              only(
                  "column.mask.* column.truncate.*",
                  "",
                  "it is empty",
                  "can't be kept, and the values would arrive whole. Name the columns in column.exclude.list, or remove it."),
              only(
                  """
                  database.whitelist database.blacklist table.whitelist table.blacklist
                  column.blacklist""",
                  "",
                  "it is empty",
                  "is an old name, and other tables or columns would be replicated. Write include.list or exclude.list."),
              only(
                  """
                  transforms* predicates* converters post.processors message.key.columns
                  snapshot.select.statement.overrides* gtid.source.includes gtid.source.excludes""",
                  "",
                  "it is empty",
                  "changes or leaves out rows, which Baton never does. Remove it if you can do without that."),
              only(
                  "skipped.operations",
                  "none|t",
                  "Baton applies every change",
                  "can't be kept: Baton applies every change. Remove it; ignore_delete keeps deleted rows."),
              only(
                  "decimal.handling.mode",
                  "precise",
                  "decimals keep every digit",
                  "can't be kept: decimals keep every digit. Remove it, and see what \"baton check\" says of those columns."),
              only(
                  "time.precision.mode",
                  "adaptive.*",
                  "times keep every digit",
                  "can't be kept: times keep every digit. Remove it, and see what \"baton check\" says of those columns."),
              only(
                  """
                  database.useSSL database.requireSSL database.verifyServerCertificate driver.useSSL
                  driver.requireSSL driver.verifyServerCertificate driver.ssl* driver.tls*
                  driver.trustCertificate* driver.clientCertificate*""",
                  OFF + "|disabled|preferred",
                  "database.ssl.mode decides on TLS",
                  "would not secure the link. Set database.ssl.mode instead."),
              ignored(
                  """
                  offset.storage offset.storage.file.filename offset.storage.offset.storage.*
                  offset.storage.jdbc.table.* offset.storage.jdbc.offset.table.ddl
                  offset.storage.jdbc.offset.table.select offset.storage.jdbc.offset.table.insert
                  offset.storage.jdbc.offset.table.delete offset.storage.jdbc.connection.*
                  offset.storage.jdbc.retry.* offset.storage.jdbc.wait.* offset.flush.timeout.ms""",
                  "Baton keeps its position in its own KeeperMap table"),
              ignored(
                  """
                  schema.history.internal schema.history.internal.store.*
                  schema.history.internal.skip.* schema.history.internal.ddl.filter
                  schema.history.internal.file.* schema.history.internal.kafka.*
                  schema.history.internal.table.* schema.history.internal.schema.*
                  schema.history.internal.jdbc.table.* schema.history.internal.jdbc.create.*
                  schema.history.internal.jdbc.schema.history.table.ddl
                  schema.history.internal.jdbc.schema.history.table.select
                  schema.history.internal.jdbc.schema.history.table.insert
                  schema.history.internal.jdbc.schema.history.table.exist
                  schema.history.internal.jdbc.connection.* schema.history.internal.jdbc.retry.*
                  schema.history.internal.jdbc.wait.*  database.history database.history.*""",
                  "Baton keeps the tables' definitions in its own table"),
              ignored("driver.*", "Baton sets up its connections to MySQL itself"),
              ignored(
                  """
                  jar_version config.keys.strict offset.extra.info.enable keyless.table.check.skip
                  binlog.row.image.check.skip binlog.transaction.compression.check""",
                  "it steers only the connector's own start and checks"),
              ignored("database.server.id", "Baton picks a server id for each connection"),
              ignored(
                  """
                  database.server.name topics tasks.max task_id provider
                  enable.kafka.offset kafka.offset.metadata.table key.converter* value.converter*
                  converter.schemas.enable schemas.enable include.schema.changes
                  tombstones.on.delete provide.transaction.metadata column.propagate.source.type
                  datatype.propagate.source.type""",
                  "Baton uses neither Kafka nor its records"),
              ignored(
                  "database.allowPublicKeyRetrieval",
                  "Baton asks MySQL for its public key where a login needs it"),
              ignored(
                  """
                  database.dbname schema.include.list schema.exclude.list slot.* plugin.name
                  publication.* clickhouse.common.schema.template""",
                  "it is for PostgreSQL"),
              ignored(
                  "clickhouse.server.database",
                  "a target lies in the database of its source's name, or where clickhouse.database.override.map says"),
              ignored(
                  """
                  auto.create.tables schema.evolution enable.snapshot.ddl enable.ddl.snapshot
                  ddl.retry ddl.schema.change.*""",
                  "Baton always creates missing targets, and follows schema changes"),
              ignored(
                  "auto.create.tables.replicated",
                  "new targets are replicated wherever the servers are"),
              ignored(
                  "replacingmergetree.delete.column",
                  "Baton reads that name from each target's engine. Keep it until the import, since \"baton check\" finds the deleted rows of older tables by it"),
              ignored(
                  """
                  clickhouse.table.engine clickhouse.table.sign.column
                  clickhouse.table.version.column""",
                  "Baton reads the engine and its columns from each target"),
              ignored(
                  "column_type_override.* default_column_datatype_mapping.* databases.*",
                  "existing targets keep their types and keys, and new ones get Baton's"),
              ignored("enable.time.adjuster", "Baton never moves a year into another century"),
              ignored(
                  "snowflake.id",
                  "Baton's versions come from a counter that starts above the existing ones"),
              ignored("deduplication.policy", "Baton writes each change once"),
              ignored(
                  "bigint.unsigned.handling.mode",
                  "an existing column's type decides, and a new one is UInt64"),
              ignored("non.default.value", "a NULL always stays NULL"),
              ignored(
                  """
                  snapshot.locking.mode snapshot.lock.timeout.ms snapshot.delay.ms signal.*
                  read.only incremental.snapshot.allow.schema.changes
                  incremental.snapshot.watermarking.strategy""",
                  "Baton copies beside the stream, without a global lock; see \"baton resync\""),
              ignored(
                  """
                  restart.event.loop* connect.keep.alive* connect.timeout.ms heartbeat.*
                  poll.interval.ms errors.* use.nongraceful.disconnect database.keep.alive.*
                  database.connection.reconnect.* binlog.read.timeout.ms batch.retry.*""",
                  "Baton watches its links, and keeps trying by itself"),
              ignored(
                  """
                  event.processing.failure.handling.mode
                  event.deserialization.failure.handling.mode inconsistent.schema.handling.mode
                  error.logging.enable default.error.table""",
                  "Baton never passes over a row: it halts the table, and says why"),
              ignored(
                  "metrics.enable metrics.port cli.port replica.status.view",
                  "metrics and status are on http.port, and commands use grpc.port"),
              ignored(
                  """
                  buffer.count buffer.flush.timeout.ms batch.max.records single.threaded
                  binlog.buffer.size coalesce.* sink.connector.handoff.*""",
                  "buffer.max.records, buffer.flush.time.ms and thread.pool.size shape the inserts"),
              ignored(
                  "clickhouse.jdbc.* connection.pool.*",
                  "Baton sets up its connections itself; see request.timeout.ms and clickhouse.ssl.mode"),
              ignored(
                  "store.raw.data.column replication.history.*",
                  "it belongs to a feature that is off"))
          .flatMap(Function.identity())
          .toList();

  /** The first that matches, as the narrower ones stand first. */
  static Optional<IgnoredKey> named(String key) {
    return ALL.stream()
        .filter(it -> it.name.endsWith("*") ? key.startsWith(it.stem()) : key.equals(it.name))
        .findFirst();
  }

  static boolean isSection(String key) {
    return ALL.stream()
        .anyMatch(
            it ->
                it.name.startsWith(key + ".")
                    || (it.name.endsWith("*") && key.startsWith(it.stem())));
  }

  /** Notes the warning or the error. */
  void judge(Entry entry, Findings findings) {
    String value = String.join(",", entry.parts()).replace("\"", "").strip();
    if (value.isEmpty() || harmless.test(value)) {
      findings.warn(entry + " is ignored: " + why + ".");
    } else {
      findings.error(entry.origin(), entry.key(), instead);
    }
  }

  private String stem() {
    return name.substring(0, name.length() - 1);
  }

  private static Stream<IgnoredKey> ignored(String names, String why) {
    return only(names, ".*", why, "");
  }

  private static Stream<IgnoredKey> only(
      String names, String harmless, String why, String instead) {
    Predicate<String> values =
        Pattern.compile(harmless, Pattern.CASE_INSENSITIVE | Pattern.DOTALL).asMatchPredicate();
    return Stream.of(names.split("\\s+")).map(name -> new IgnoredKey(name, values, why, instead));
  }
}
