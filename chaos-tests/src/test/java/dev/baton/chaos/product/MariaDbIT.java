package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.stack.Stack;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Setting Baton up on MariaDB. */
@ExtendWith(Servers.class)
@OneServer
class MariaDbIT {
  @Test
  void checkSaysWhatToSetAndAnEd25519UserWithRolesStreams(Stack stack) {
    try (Scene scene = new Scene(Servers.use("mariadb", stack), "mariadb_login", 1)) {
      scene.mysql(
          "CREATE TABLE t (id INT PRIMARY KEY)",
          "CREATE TABLE keyless (n INT)",
          "INSERT INTO t VALUES (1)",
          "INSTALL SONAME 'auth_ed25519'",
          "CREATE USER signer IDENTIFIED VIA ed25519 USING PASSWORD('not 32 bytes, and é')",
          "CREATE ROLE reader",
          "GRANT SELECT, LOCK TABLES ON *.* TO reader",
          "GRANT reader TO signer",
          "SET DEFAULT ROLE reader FOR signer",
          "GRANT REPLICATION SLAVE, BINLOG MONITOR ON *.* TO signer",
          "SET GLOBAL binlog_format = MIXED");
      Cluster cluster =
          scene
              .cluster
              .set("database.user", "signer")
              .set("database.password", "not 32 bytes, and é");
      assertThat(cluster.baton("check").expect(1).out())
          .contains("binlog_format=MIXED", "SET GLOBAL binlog_format = ROW")
          .doesNotContain("PERSIST", "GRANT");

      scene.mysql("SET GLOBAL binlog_format = ROW");
      cluster.baton("check").expect(0);
      cluster.start();
      scene.mysql("INSERT INTO t VALUES (2)");
      scene.requireEqual("t");
    }
  }
}
