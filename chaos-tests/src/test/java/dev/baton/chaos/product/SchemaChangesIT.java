package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Servers;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.Event;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Schema changes that the binlog hides, or that ClickHouse refuses. Each test has its own tables.
 */
@ExtendWith(Servers.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SchemaChangesIT {
  private final Scene scene;

  SchemaChangesIT(Stack stack) {
    scene = new Scene(stack, "reshaped", 1);
  }

  @BeforeAll
  void start() {
    scene.mysql("CREATE TABLE bystander (id INT AUTO_INCREMENT PRIMARY KEY)");
    scene.cluster.start();
  }

  @AfterAll
  void stop() {
    scene.close();
  }

  @Test
  void aTableMapThatDisagreesHasTheTableMended() {
    create("drifted");

    scene.mysql(
        "SET sql_log_bin = 0",
        "ALTER TABLE drifted ADD note VARCHAR(5) NOT NULL DEFAULT 'old' AFTER id, DROP m",
        "CREATE TABLE unlogged (id INT PRIMARY KEY)",
        "INSERT INTO unlogged VALUES (1)",
        "SET sql_log_bin = 1",
        "INSERT INTO drifted VALUES (3, 'new', 30)",
        "INSERT INTO unlogged VALUES (2)");

    scene.requireEqual("drifted", "unlogged");
    assertThat(scene.history("MENDED"))
        .extracting(Event::getDetail)
        .anyMatch(detail -> detail.startsWith("reshaped.drifted: "))
        .anyMatch(detail -> detail.startsWith("reshaped.unlogged: "));
  }

  @Test
  void namesThatWereSwappedOffTheBinlogAreFoundByTheAudit() {
    create("audited");

    scene.mysql(
        "SET sql_log_bin = 0",
        "ALTER TABLE audited RENAME COLUMN n TO m, RENAME COLUMN m TO n",
        "SET sql_log_bin = 1",
        "ALTER TABLE audited ADD INDEX (n)",
        "INSERT INTO audited (id, n, m) VALUES (3, 1, 2)");

    Await.until(
        "the audit",
        () -> scene.history("MENDED").stream().anyMatch(it -> it.getDetail().contains("audited")));
    scene.requireEqual("audited");
  }

  @Test
  void aResyncFindsAColumnThatWasRenamedOffTheBinlog() {
    create("renamed");
    scene.mysql("SET sql_log_bin = 0", "ALTER TABLE renamed RENAME COLUMN n TO other");

    scene.cluster.baton("resync", "reshaped.renamed").expect(0);

    scene.requireEqual("renamed");
  }

  @Test
  void whatDoesNotMatterTouchesNoTarget() {
    create("busy");
    String target =
        "SELECT create_table_query, (SELECT sum(_version) FROM $db.busy) FROM system.tables WHERE database = '$db' AND name = 'busy'";
    var before = scene.select(target);

    scene.mysql(
        "CREATE INDEX by_n ON busy (n)",
        "ALTER TABLE busy ADD UNIQUE (m), ALTER n SET DEFAULT 4, CONNECTION 'DROP TABLE busy', ENGINE = InnoDB",
        "CREATE TRIGGER stamp BEFORE INSERT ON busy FOR EACH ROW SET NEW.n = 1",
        "CREATE PROCEDURE wipe() TRUNCATE busy",
        "CREATE VIEW overview AS SELECT * FROM busy",
        "RENAME TABLE overview TO outlook",
        "CREATE ROLE IF NOT EXISTS reader",
        "GRANT SELECT ON busy TO reader",
        "DROP ROLE reader",
        "ANALYZE TABLE busy",
        "OPTIMIZE TABLE busy",
        "DROP INDEX by_n ON busy",
        "CREATE TEMPORARY TABLE busy (other INT)",
        "DROP TABLE busy");

    assertThat(scene.requireEqual("busy").getTablesList())
        .noneMatch(table -> table.getName().endsWith("outlook"));
    assertThat(scene.select(target)).isEqualTo(before);
  }

  @Test
  void aChangeThatClickHouseRefusesHaltsOnlyItsTable() {
    scene.clickhouse(
        "CREATE TABLE $db.dated (id Int32, day Date32, _version UInt64, is_deleted UInt8)"
            + " ENGINE = ReplacingMergeTree(_version, is_deleted) PARTITION BY toYYYYMM(day) ORDER BY id");
    scene.mysql(
        "CREATE TABLE dated (id INT PRIMARY KEY, day DATE NOT NULL)",
        "INSERT INTO dated VALUES (1, '2024-05-06')");
    scene.requireEqual("dated");

    scene.mysql(
        "ALTER TABLE dated MODIFY day VARCHAR(20) NOT NULL", "INSERT INTO bystander VALUES ()");

    assertThat(scene.awaitHalted("dated", "TARGET_REJECTS").getMessage()).contains("toYYYYMM");
    scene.requireEqual("bystander");
    assertThat(scene.select("SELECT day FROM $db.dated FINAL")).containsExactly("2024-05-06");
    scene.clickhouse("DROP TABLE $db.dated SYNC");
    scene.resync("dated");
  }

  @Test
  void aHaltedTableCatchesUpWithItsAltersOnceTheCauseIsGone() {
    create("stuck");
    scene.clickhouse("ALTER TABLE $db.stuck ADD CONSTRAINT modest CHECK n < 100");
    scene.mysql("UPDATE stuck SET n = 100");
    scene.awaitHalted("stuck", "TARGET_REJECTS");

    scene.mysql("ALTER TABLE stuck MODIFY id BIGINT, ADD later DATE");
    assertThat(scene.cluster.baton("wait").expect(1).err()).contains("modest");
    scene.clickhouse("ALTER TABLE $db.stuck DROP CONSTRAINT modest");

    // The queued rebuild has the constraint still, so it is refused and planned again.
    scene.requireEqual("stuck");
  }

  @Test
  void aColumnThatCannotBeCarriedHaltsItsTableUntilItIsDropped() {
    create("odd");
    scene.mysql(
        "ALTER TABLE odd ADD raw ENUM(x'ff') CHARACTER SET binary", "DELETE FROM odd WHERE id = 1");
    assertThat(scene.awaitHalted("odd", "TABLE_UNSUPPORTED").getMessage()).contains("raw");

    scene.mysql("ALTER TABLE odd DROP raw, ADD later INT");

    scene.requireEqual("odd");
  }

  private void create(String table) {
    scene.mysql(
        "CREATE TABLE " + table + " (id INT PRIMARY KEY, n INT NOT NULL, m INT NOT NULL)",
        "INSERT INTO " + table + " VALUES (1, 10, 100), (2, 20, 200)");
    scene.requireEqual(table);
  }
}
