package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Servers;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.Problem;
import dev.baton.v1.Status;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** What the stream can't follow is never passed over: it halts, and the way out works. */
@ExtendWith(Servers.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HaltsIT {
  private final Scene scene;

  HaltsIT(Stack stack) {
    scene = new Scene(stack, "halts", 1);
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
  void anAlterHaltsItsTable() {
    create("altered");
    scene.mysql(
        "ALTER TABLE altered ADD note INT NOT NULL DEFAULT 7 AFTER id",
        "DELETE FROM altered WHERE id = 1");

    requireOnlyHalted("altered", "SCHEMA_CHANGED");

    scene.clickhouse("DROP TABLE $db.altered SYNC");
    scene.resync("altered");
    scene.mysql("UPDATE altered SET note = 8");
    scene.requireEqual("altered");
  }

  @Test
  void aTableWithoutAKeyIsHaltedUntilItHasOne() {
    scene.mysql("CREATE TABLE keyless (n INT NOT NULL)", "INSERT INTO keyless VALUES (1), (2)");

    requireOnlyHalted("keyless", "TABLE_UNSUPPORTED");

    scene.mysql("ALTER TABLE keyless ADD PRIMARY KEY (n)");
    scene.resync("keyless");
  }

  @Test
  void aCascadingForeignKeyIsShown() {
    create("parent");
    scene.mysql(
        "CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE)",
        "INSERT INTO child VALUES (1, 1)");

    Status status = scene.cluster.awaitProblem("FOREIGN_KEY_CASCADE");

    assertThat(scene.problemsOf(status, "child"))
        .extracting(Problem::getCode)
        .containsExactly("FOREIGN_KEY_CASCADE");
    assertThat(scene.problemsOf(status, "parent")).isEmpty();
    scene.requireEqual("parent", "child");
  }

  private void create(String table) {
    scene.mysql(
        "CREATE TABLE " + table + " (id INT PRIMARY KEY, n INT NOT NULL, doc JSON)",
        "INSERT INTO "
            + table
            + " SELECT n / 10, n, JSON_OBJECT('a', 1, 'b', REPEAT('b', 200)) FROM (SELECT 10 AS n UNION SELECT 20) AS two");
    scene.requireEqual(table);
  }

  private void requireOnlyHalted(String table, String code) {
    assertThat(scene.awaitHalted(table, code).getFix()).contains("baton resync halts." + table);
    scene.mysql("INSERT INTO bystander VALUES ()");
    scene.requireEqual("bystander");
  }

  private void requireStreamHaltedAt(String gtid) {
    String later = scene.transaction("INSERT INTO bystander VALUES ()");
    Problem problem = scene.awaitHalted("UNSUPPORTED_EVENT");
    assertThat(problem.getMessage()).contains(gtid);
    assertThat(problem.getFix()).contains("baton resync --all", "baton skip " + gtid);
    String position = scene.cluster.status().orElseThrow().getPosition().getGtids();
    assertThat(List.of(gtid, later))
        .noneMatch(each -> scene.stack.mysql().isSubset(each, position));
  }
}
