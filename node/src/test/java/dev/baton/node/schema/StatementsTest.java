package dev.baton.node.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.coordinator.ledger.TableId;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatementsTest {
  private static final TableId T = new TableId("app", "t");
  private static final TableId U = new TableId("app", "u");

  @Test
  void transactions() {
    assertThat(classify("BEGIN")).isEqualTo(new Statement.Begin());
    assertThat(classify("COMMIT")).isEqualTo(new Statement.Commit());
    assertThat(classify("ROLLBACK")).isEqualTo(new Statement.Rollback());
    assertThat(classify("SAVEPOINT `a`")).isEqualTo(new Statement.Savepoint());
    assertThat(classify("ROLLBACK TO `a`")).isEqualTo(new Statement.RollbackToSavepoint());

    String xid = "X'61',X'',1";
    assertThat(classify("XA START " + xid)).isEqualTo(new Statement.XaStart(xid));
    assertThat(classify("XA END " + xid)).isEqualTo(new Statement.XaEnd());
    assertThat(classify("XA COMMIT " + xid)).isEqualTo(new Statement.XaCommit(xid, false));
    assertThat(classify("XA COMMIT " + xid + " ONE PHASE"))
        .isEqualTo(new Statement.XaCommit(xid, true));
    assertThat(classify("XA ROLLBACK " + xid)).isEqualTo(new Statement.XaRollback(xid));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/* only a comment */",
        "GRANT whatever the next release allows",
        "ALTER USER 'a'@'%' IDENTIFIED WITH 'x' AS 'not closed",
        "RENAME USER a TO b",
        "CREATE DEFINER=`root`@`%` TRIGGER x BEFORE INSERT ON t FOR EACH ROW DELETE FROM u",
        "CREATE OR REPLACE ALGORITHM=UNDEFINED VIEW v AS SELECT 1",
        "CREATE DATABASE /*!32312 IF NOT EXISTS*/ x",
        "DROP /*!40005 TEMPORARY */ TABLE IF EXISTS `t`",
        "optimize table t",
        "CREATE INDEX i ON t (a)",
        "ALTER TABLE t ADD INDEX (a), ADD KEY f ((lower(b))), ALGORITHM=INPLACE, LOCK=NONE",
        "ALTER TABLE app.t ADD FULLTEXT (a);",
        "ALTER TABLE t COMMENT 'it''s, DROP x' AUTO_INCREMENT=5, ENGINE=InnoDB",
        "ALTER TABLE t COMMENT \"it's \"\"x\"\"\"",
        "ALTER TABLE t COMMENT 'no escapes\\'",
        "ALTER TABLE \"t\" ADD INDEX \"i\" (\"a\")",
        "ALTER TABLE t ADD CONSTRAINT c FOREIGN KEY (a) REFERENCES u (id) ON DELETE CASCADE",
        "ALTER TABLE t ADD CHECK (a > 1.5), DROP FOREIGN KEY f, RENAME INDEX i TO j",
        "ALTER TABLE t ALTER COLUMN a SET DEFAULT _utf8mb4'x', ALTER b SET INVISIBLE",
        "ALTER TABLE t DEFAULT CHARSET=latin1",
        "ALTER TABLE `книга ``1``` ADD INDEX (größe) -- , DROP a",
        "ALTER TABLE t /* 99999 ADD x INT, */ FORCE",
        "/*!40000 ALTER TABLE `t` DISABLE KEYS */",
        "ALTER TABLE t ANALYZE PARTITION p0"
      })
  void irrelevant(String sql) {
    assertThat(classify(sql)).isEqualTo(new Statement.Irrelevant());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/* app */ insert into t values (1)",
        "WITH x AS (SELECT 1) DELETE FROM t",
        "SELECT `app`.`f`(1)",
        "DO f()"
      })
  void writes(String sql) {
    assertThat(classify(sql)).isEqualTo(new Statement.Write(Set.of(), false));
  }

  @ParameterizedTest
  @ValueSource(strings = {"MERGE 'secret'", "CREATE 'secret'", "DROP TABLE 'secret", "TRUNCATE"})
  void unknownStatementsAreNotQuoted(String sql) {
    assertThat(classify(sql))
        .isInstanceOfSatisfying(
            Statement.Unknown.class,
            unknown -> assertThat(unknown.why()).doesNotContainIgnoringCase("secret"));
  }

  private static Statement classify(String sql) {
    return Statements.classify("app", sql);
  }
}
