package dev.baton.node.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.coordinator.table.TableId;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectorKeysTest {
  private static final String FILE =
      """
      name: "billing-1"
      connector.class: "io.debezium.connector.mysql.MySqlConnector"
      database.hostname: "db"
      database.user: "cdc"
      database.server.id: "77"
      table.include.list: ""
      snapshot.mode: "schema_only"
      clickhouse.server.url: "olap"
      clickhouse.server.port: "8124"
      clickhouse.server.pass: "0123"
      offset.storage: "io.debezium.storage.jdbc.offset.JdbcOffsetBackingStore"
      offset.storage.jdbc.url: "jdbc:clickhouse://state:8443/sink?ssl=true"
      offset.storage.jdbc.user: "keeper"
      offset.storage.jdbc.offset.table.name: "positions"
      offset.storage.jdbc.offset.table.ddl: "CREATE TABLE %s
      (
          `offset_key` String
      )
      ENGINE = Log"
      schema.history.internal: "io.debezium.storage.jdbc.history.JdbcSchemaHistory"
      schema.history.internal.jdbc.schema.history.table.name: "sink.history"
      schema.history.internal.jdbc.schema.history.table.ddl: CREATE TABLE %s
        (history_data String) ENGINE = Log
      keeper.connect: k1
      """;

  @TempDir Path folder;

  @Test
  void itsFileIsReadAndItsOwnTablesAreLeftAlone() throws IOException {
    Configuration configuration = read(FILE);
    Settings settings = configuration.settings();
    Servers replicas = settings.target().servers();
    assertThat(replicas.urls()).containsExactly(URI.create("http://olap:8124"));
    assertThat(replicas.password().reveal()).isEqualTo("0123");
    assertThat(settings.capture().snapshotExisting()).isFalse();
    assertThat(settings.ledger())
        .isEqualTo(new StoreSettings(replicas, new TableId("baton", "state")));
    assertThat(settings.history())
        .isEqualTo(new StoreSettings(replicas, new TableId("baton", "schema_history")));
    ConnectorSettings connector = settings.connector();
    assertThat(connector.preceded()).isTrue();
    assertThat(connector.servers().urls()).containsExactly(URI.create("https://state:8443"));
    assertThat(connector.servers().user()).isEqualTo("keeper");
    assertThat(connector.offsetTables()).startsWith(new TableId("sink", "positions"));
    assertThat(connector.bytes()).isEqualTo("hex");
    assertThat(connector.deleteColumn()).isEmpty();
    assertThat(
            read(FILE + "replacingmergetree.delete.column: \"alive\"")
                .settings()
                .connector()
                .deleteColumn())
        .contains("alive");
    assertThat(configuration.warnings())
        .hasSize(10)
        .satisfiesOnlyOnce(it -> assertThat(it).contains("offset.storage.jdbc.url is", "together"))
        .satisfiesOnlyOnce(it -> assertThat(it).contains("offset.storage.jdbc.user is", "together"))
        .satisfiesOnlyOnce(
            it ->
                assertThat(it)
                    .endsWith(
                        "line 5: database.server.id is ignored: Baton picks a server id for each connection."));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "schema.history.internal.table.name=h",
        "jar_version=2.7",
        "driver.connectTimeout=1",
        "driver.sslMode=DISABLED",
        "column.propagate.source.type=.*",
        "use.nongraceful.disconnect=true",
        "database.keep.alive.interval.ms=20000",
        "database.keep.alive.interval.`ms=20000",
        "database.connection.reconnect.backoff.max.ms=9000",
        "enable.time.adjuster=False",
        "coalesce.max.wait.ms=200",
        "sink.connector.handoff.max.outstanding.records=9",
        "batch.retry.backoff.max.ms=9",
        "binlog.read.timeout.ms=9",
        "binlog.transaction.compression.check=auto",
        "clickhouse.table.engine=ReplacingMergeTree",
        "clickhouse.table.sign.column=_sign",
        "clickhouse.table.version.column=_version",
        "schema.history.internal.jdbc.create.table.ddl=CREATE TABLE %s",
        "column_type_override.alias.bills.day=Date|toDate(at)",
        "default_column_datatype_mapping.at=String",
        "databases.billing.tables.bills.partition_by=id",
        "buffer.max.bytes=0",
        "max.queue.size.in.bytes=0"
      })
  void keysOfItsOtherReleasesChangeNothing(String setting) throws IOException {
    assertThat(read(FILE, setting).settings().buffer()).isEqualTo(read(FILE).settings().buffer());
  }

  @ParameterizedTest
  @CsvSource({
    "driver.sslMode=VERIFY_CA, database.ssl.mode",
    "table.include.list=order-items, database.table",
    "table.include.list=größen, database.table",
    "column.exclude.list=users.e-mail, database.table.column"
  })
  void whatWouldBeWithoutEffectIsRefused(String setting, String fix) {
    assertThatThrownBy(() -> read(FILE, setting)).hasMessageContaining(fix);
  }

  @Test
  void aNameThatItsAnsibleRoleMakesBecomesAClustersName() throws IOException {
    Configuration listed = read(FILE, "name=db--bills,taxes___olap___main", "topic.prefix=eu");
    assertThat(listed.settings().name()).isEqualTo("db--bills_taxes___olap___main");
    assertThat(listed.settings().connector().topicPrefix()).contains("eu");
    assertThat(listed.warnings())
        .anyMatch(it -> it.endsWith("called db--bills_taxes___olap___main."));
    assertThat(read(FILE, "name=счета").settings().name())
        .matches("_{5}-[0-9a-f]{16}")
        .isNotEqualTo(read(FILE, "name=склад").settings().name());
    String stem = "name=" + "long.host.name-".repeat(10);
    assertThat(read(FILE, stem + 1).settings().name())
        .hasSize(128)
        .isNotEqualTo(read(FILE, stem + 2).settings().name());
  }

  @Test
  void withoutItsDdlATablesNameIsBatonsOwn() throws IOException {
    Settings settings = read(FILE.replace("offset.table.ddl", "offset.table.select")).settings();
    assertThat(settings.ledger().table()).isEqualTo(new TableId("sink", "positions"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"offset.storage.jdbc.table", "offset.storage.offset.storage.jdbc.offset.table"})
  void otherReleasesNameItsOffsetTableOtherwise(String prefix) throws IOException {
    Settings settings = read(FILE.replace("offset.storage.jdbc.offset.table", prefix)).settings();
    assertThat(settings.ledger().table()).isEqualTo(new TableId("baton", "state"));
    assertThat(settings.connector().offsetTables()).startsWith(new TableId("sink", "positions"));
  }

  @ParameterizedTest
  @CsvSource({
    "olap, '', http://olap:8123",
    "olap, 8443, https://olap:8443",
    "https://olap, '', https://olap:8443",
    "http://olap:8443/, 1, http://olap:8443",
    "jdbc:clickhouse://olap:9?ssl=true, '', https://olap:9"
  })
  void itsTargetIsAHost(String url, String port, URI expected) throws IOException {
    assertThat(
            read(FILE, "clickhouse.server.url=" + url, "clickhouse.server.port=" + port)
                .settings()
                .target()
                .servers()
                .urls())
        .containsExactly(expected);
  }

  @Test
  void aTargetThatTheFileReachesOverTlsElsewhereIsNotReachedInTheOpen() throws IOException {
    assertThat(read(FILE.replace("state:8443", "olap:8124")).settings().target().servers().urls())
        .containsExactly(URI.create("https://olap:8124"));
  }

  @ParameterizedTest
  @CsvSource({
    "disable.ddl, true, false",
    "column.mask.with.3.chars, a.b.c, ''",
    "transforms.route.type, x, ''",
    "skipped.operations, d, none",
    "ignore.delete, True, False",
    "clickhouse.common.database.prefix, dev_, ''",
    "ignore.ddl.regex, .*, (?i)(ANALYZE PARTITION).*",
    "ignore.ddl.regex, (ANALYZE|DROP) PARTITION, (?m).*(SQL SECURITY DEFINER VIEW|CREATE DEFINER).*",
    "ignore.ddl.regex, DROP VIEW||DROP TABLE audit, ^(?:CREATE|DROP)\\s+(VIEW|TRIGGER)||OPTIMIZE TABLE",
    "ignore.ddl.regex, (DROP VIEW)?.*, DROP VIEW.*",
    "ignore.ddl.regex, (?!DROP VIEW).*, GRANT|REVOKE",
    "ignore.ddl.regex, (GRANT|).*, ''",
    "store.raw.data, TRUE, false",
    "database.useSSL, true, false",
    "connector.class, io.debezium.connector.postgresql.PostgresConnector, io.debezium.connector.mysql.MySqlConnector"
  })
  void aValueThatWouldChangeTheDataIsAnError(String key, String harmful, String harmless)
      throws IOException {
    assertThatThrownBy(() -> read(FILE, key + "=" + harmful))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageStartingWith("command line: " + key + " ");
    assertThat(read(FILE, key + "=" + harmless).warnings())
        .satisfiesOnlyOnce(it -> assertThat(it).contains(key + " is ignored: "));
  }

  @Test
  void itsKeysMayBeNestedButNotRepeatedOrMisspelt() {
    assertThatThrownBy(() -> read(FILE + "disable:\n  ddl: true\n"))
        .hasMessageContaining("line 26: disable.ddl can't be kept");
    assertThatThrownBy(() -> read(FILE + "database.server.id: 1\n"))
        .hasMessageContaining("database.server.id is set twice");
    assertThatThrownBy(() -> read(FILE + "offset.storage.jdbc.pasword: x\n"))
        .hasMessageContaining("Did you mean offset.storage.jdbc.password?");
    assertThatThrownBy(() -> read(FILE + "transforms: &a {x: *a, y: *a}\n"))
        .isInstanceOf(ConfigurationException.class);
  }

  private Configuration read(String text, String... overrides) throws IOException {
    Path file = Files.writeString(folder.resolve("config.yml"), text);
    return Configuration.read(
        file, List.of(overrides), new Host(Map.of(), 1L << 30, () -> Optional.of("box")));
  }
}
