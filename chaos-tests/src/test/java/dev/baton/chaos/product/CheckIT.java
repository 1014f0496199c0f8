package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Outcome;
import dev.baton.chaos.process.Address;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Server;
import dev.baton.chaos.stack.Stack;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** {@code baton check} lists all that is wrong, and its statements mend it. */
@ExtendWith(Servers.class)
class CheckIT {
  private static final String OWN = "_version UInt64, is_deleted UInt8";
  private static final String ENGINE = "ENGINE = ReplacingMergeTree(_version, is_deleted)";

  @Test
  void itsStatementsMendAllThatItFinds(Stack stack) {
    MySql mysql = stack.mysql();
    try (Scene scene = new Scene(stack, "check_all", 1)) {
      scene.mysql(
          "CREATE TABLE narrow (id INT PRIMARY KEY, n BIGINT NOT NULL, note VARCHAR(9))",
          "CREATE TABLE signed (id INT PRIMARY KEY, n INT NOT NULL)",
          "CREATE TABLE sorted (id INT PRIMARY KEY, n INT NOT NULL)",
          "CREATE TABLE keyless (n INT NOT NULL)",
          "CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES signed (id) ON DELETE CASCADE)",
          "INSERT INTO narrow VALUES (1, 1 << 40, 'a')",
          "INSERT INTO signed VALUES (1, 10)",
          "CREATE USER checked IDENTIFIED BY '" + MySql.PASSWORD + "'",
          "GRANT INSERT ON check_all.* TO checked");
      List.of(
              "CREATE DATABASE $db ENGINE = Atomic",
              "CREATE TABLE $db.narrow (id Int32, n Float32, %s) %s ORDER BY id"
                  .formatted(OWN, ENGINE),
              "CREATE TABLE $db.signed (id Int32, n Int32, _sign Int8, _version UInt64) ENGINE = ReplacingMergeTree(_version) ORDER BY id",
              "INSERT INTO $db.signed VALUES (1, 10, 1, 5), (2, 20, 1, 6), (2, 20, -1, 7)",
              "CREATE TABLE $db.sorted (id Int32, n Int32, %s) %s ORDER BY n"
                  .formatted(OWN, ENGINE),
              "CREATE TABLE $db.keyless (n Int32, %s) %s ORDER BY tuple()".formatted(OWN, ENGINE),
              "CREATE TABLE $db.sums (n Int64) ENGINE = MergeTree ORDER BY n SETTINGS replicated_deduplication_window = 0",
              "CREATE MATERIALIZED VIEW $db.summing TO $db.sums AS SELECT n FROM $db.signed")
          .forEach(scene::clickhouse);
      scene
          .cluster
          .set("database.user", "checked")
          .set("offset.storage.jdbc.offset.table.name", "check_all.state");
      mysql.execute(
          "SET GLOBAL binlog_row_image = MINIMAL, GLOBAL binlog_expire_logs_seconds = 600");
      String tables =
          "SELECT database, name, create_table_query FROM system.tables WHERE database != 'system' ORDER BY ALL";
      List<String> before = scene.select(tables);

      Checked first = Checked.by(scene.cluster, 1);

      assertThat(scene.select(tables)).isEqualTo(before);
      assertThat(first.lines())
          .satisfiesExactlyInAnyOrder(
              line -> assertThat(line).matches("ERROR ACCESS_DENIED .* lacks REPLICATION SLAVE.*"),
              line -> assertThat(line).matches("ERROR ACCESS_DENIED .* lacks REPLICATION CLIENT.*"),
              line -> assertThat(line).matches("ERROR ACCESS_DENIED .* lacks SELECT.*"),
              line -> assertThat(line).matches("ERROR ACCESS_DENIED .* lacks LOCK TABLES.*"),
              line ->
                  assertThat(line)
                      .contains("ERROR SOURCE_MISCONFIGURED", "binlog_row_image=MINIMAL"),
              line -> assertThat(line).contains("ERROR BINLOG_RETENTION", "600"),
              line ->
                  assertThat(line)
                      .contains("ERROR TARGET_UNSUITABLE narrow", "n is Float32", "column note"),
              line -> assertThat(line).contains("ERROR TARGET_UNSUITABLE signed", "delete column"),
              line ->
                  assertThat(line)
                      .contains("ERROR TARGET_UNSUITABLE sorted", "lacks the key column id"),
              line -> assertThat(line).contains("ERROR TARGET_UNSUITABLE keyless"));

      first.mend(stack);

      assertThat(scene.select("SELECT id, n, _sign FROM $db.signed FINAL"))
          .containsExactly("1 10 1");
      assertThat(scene.cluster.baton("check").expect(0).out())
          .contains("sync_binlog=0", "The check passed: 0 errors, 1 warning.");
      scene.cluster.start();
      scene.mysql("INSERT INTO signed VALUES (3, 30)");
      scene.requireEqual("narrow", "sorted", "keyless");
      assertThat(scene.select("SELECT id, _sign FROM $db.signed FINAL ORDER BY id"))
          .containsExactly("1 1", "3 1");
      assertThat(scene.select("SELECT count() FROM $db.sums WHERE n = 30")).containsExactly("1");

      // The table and the procedure are shaped as RDS documents them.
      scene.cluster.stop();
      mysql.execute(
          "CREATE TABLE mysql.rds_configuration (name VARCHAR(100), value VARCHAR(100))",
          "INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL)",
          "CREATE PROCEDURE mysql.rds_set_configuration(n TEXT, v INT) UPDATE mysql.rds_configuration SET value = v WHERE name = n",
          "GRANT SELECT ON mysql.rds_configuration TO checked");
      mysql.execute("PURGE BINARY LOGS TO '" + mysql.rotateBinlog() + "'");
      Checked onRds = Checked.by(scene.cluster, 1);
      assertThat(onRds.lines())
          .anyMatch(line -> line.matches("ERROR BINLOG_RETENTION .*hours. is NULL.*"));
      onRds.mend(stack);
      assertThat(Checked.by(scene.cluster, 1).problems())
          .extracting(Checked.Finding::code)
          .containsExactly("BINLOG_PURGED");
    } finally {
      mysql.execute(
          "RESET PERSIST",
          "SET GLOBAL binlog_row_image = FULL, GLOBAL binlog_expire_logs_seconds = DEFAULT",
          "DROP USER IF EXISTS checked",
          "DROP TABLE IF EXISTS mysql.rds_configuration",
          "DROP PROCEDURE IF EXISTS mysql.rds_set_configuration");
    }
  }

  /** The native server takes grants only from its file, so each step has a server of its own. */
  @Tag("long")
  @OneServer
  @Test
  void itsGrantsAreAllThatANodeNeedsInClickHouse(Stack stack) {
    assumeTrue(stack instanceof NativeStack, "only the native stack can add a server");
    List<Server> servers = new ArrayList<>();
    try (Scene scene = new Scene(stack, "check_grants", 1)) {
      scene.mysql(
          "CREATE TABLE t (id INT PRIMARY KEY)",
          "CREATE TABLE keyless (n INT)",
          "INSERT INTO t VALUES (1)",
          "INSERT INTO keyless VALUES (1)");
      BiConsumer<String, String> serve =
          (grants, without) -> {
            servers.forEach(Server::kill);
            String user =
                "<bare><password>%s</password><networks><ip>127.0.0.1</ip></networks><grants>%s</grants></bare>"
                    .formatted(ClickHouse.PASSWORD, grants);
            Server server =
                ((NativeStack) stack)
                    .addClickHouse(
                        "bare" + servers.size(),
                        xml -> xml.replace("</users>", user + "</users>").replaceAll(without, ""))
                    .server();
            servers.add(server);
            // Else a user with these grants has no database in which to try KeeperMap.
            new ClickHouse(server).execute("CREATE DATABASE baton ENGINE = Atomic");
            scene
                .cluster
                .set("clickhouse.server.urls", server.address().url())
                .set("clickhouse.server.user", "bare");
          };
      serve.accept("<query>GRANT SELECT ON system.one</query>", "");
      String grants =
          Checked.by(scene.cluster, 1).problems().stream()
              .flatMap(finding -> finding.statements().stream())
              .map(grant -> "<query>" + grant.replace(" TO `bare`", "") + "</query>")
              .collect(Collectors.joining());

      serve.accept(grants, "<keeper_map_path_prefix>.*");
      Checked noKeeperMap = Checked.by(scene.cluster, 1);
      assertThat(noKeeperMap.lines())
          .singleElement()
          .asString()
          .contains("ERROR CLICKHOUSE_MISCONFIGURED", "keeper_map_path_prefix");
      assertThat(noKeeperMap.checks())
          .as("nothing is said of what a failed ledger holds")
          .filteredOn(it -> it.part().equals("LEDGER"))
          .extracting(Checked.Check::note)
          .containsExactly("");

      serve.accept(grants, "");
      assertThat(Checked.by(scene.cluster, 0).lines()).isEmpty();
      scene.cluster.start();
      assertThat(
              scene
                  .cluster
                  .baton(
                      "view",
                      "create",
                      "marts.total",
                      "--select",
                      "SELECT sum(_sign) AS n FROM check_grants.keyless__changes")
                  .expect(2)
                  .err())
          .contains("bare lacks", "`marts`.*");
      scene.cluster.stop();

      ClickHouse admin = new ClickHouse(servers.get(servers.size() - 1));
      admin.execute("CREATE DATABASE reports ENGINE = Atomic");
      admin.execute(
          "CREATE TABLE reports.ids (id Int32) ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 0");
      admin.execute(
          "CREATE MATERIALIZED VIEW reports.feed TO reports.ids AS SELECT id FROM check_grants.t");
      assertThat(Checked.by(scene.cluster, 1).lines())
          .singleElement()
          .asString()
          .contains("ERROR VIEW_CANNOT_DEDUPLICATE", "reports.ids");
    } finally {
      servers.forEach(Server::kill);
    }
  }

  @Test
  @Tag("long")
  void aLoginWithSha256PasswordReadsTheBinlog(Stack stack) {
    try (Scene scene = new Scene(stack, "check_login", 1)) {
      scene.mysql(
          "CREATE TABLE t (id INT PRIMARY KEY)",
          "CREATE USER legacy IDENTIFIED WITH sha256_password BY '" + MySql.PASSWORD + "'",
          "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO legacy");
      scene.cluster.set("database.user", "legacy");

      assertThat(Checked.by(scene.cluster, 0).lines()).isEmpty();
      scene.cluster.start();
      scene.mysql("INSERT INTO t VALUES (1)");
      scene.requireEqual("t");
    } finally {
      stack.mysql().execute("DROP USER IF EXISTS legacy");
    }
  }

  @Test
  void itsExitCodeTellsWhatKindOfTroubleThereIs(Cluster cluster) {
    cluster
        .set("zookeeper.connection.timeout.ms", "500")
        .set("keeper.connect", Address.free().toString());
    cluster
        .set("database.password", "wrong-s3cret")
        .set("clickhouse.server.password", "wrong-s3cret");
    Outcome refused = cluster.baton("check").expect(1);
    assertThat(refused.out())
        .contains("MySQL at", "ClickHouse at", "ACCESS_DENIED", "KEEPER_UNREACHABLE")
        .doesNotContain("s3cret");

    cluster
        .set("database.hostname", Address.free().toString())
        .set("clickhouse.server.urls", Address.free().url());
    cluster.unset("offset.storage.jdbc.url").unset("schema.history.internal.jdbc.url");
    Checked unreached = Checked.by(cluster, 3);
    assertThat(unreached.problems())
        .filteredOn(it -> it.part().equals("CLICKHOUSE"))
        .singleElement()
        .satisfies(it -> assertThat(it.fix()).contains("the HTTP port"));
    assertThat(unreached.checks())
        .filteredOn(it -> it.result().equals("UNREACHABLE"))
        .extracting(Checked.Check::part)
        .containsExactly("MYSQL", "KEEPER", "CLICKHOUSE");
    cluster.baton("check", "--offline").expect(0);

    cluster.set("acks", "0").set("database.pasword", "x");
    assertThat(Checked.by(cluster, 2).problems())
        .extracting(Checked.Finding::code)
        .containsExactly("SETTING_WRONG", "SETTING_WRONG");
  }
}
