package dev.baton.node.mysql.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ForeignKeyRulesTest {
  @Test
  void readsEachKeyAndNoComment() {
    assertThat(
            ForeignKeyRules.parse(
                """
                CREATE TABLE `c` (
                  `constraint` int COMMENT 'CONSTRAINT `x` FOREIGN KEY \\\\ it''s',
                  CONSTRAINT `a``b` FOREIGN KEY (`p`) REFERENCES `p` (`id`) ON DELETE CASCADE ON UPDATE SET NULL,
                  CONSTRAINT `far` FOREIGN KEY (`p`, `q`) REFERENCES `d`.`p` (`a`, `b`) ON UPDATE CASCADE,
                  CONSTRAINT `lax` FOREIGN KEY (`q`) REFERENCES `p` (`id`) ON DELETE NO ACTION,
                  CONSTRAINT `sane` CHECK (`p` > 0)
                ) ENGINE=InnoDB"""))
        .isEqualTo(
            Map.of(
                "a`b", new ForeignKeyRules("CASCADE", "SET NULL"),
                "far", new ForeignKeyRules("RESTRICT", "CASCADE"),
                "lax", new ForeignKeyRules("NO ACTION", "RESTRICT")));
  }
}
