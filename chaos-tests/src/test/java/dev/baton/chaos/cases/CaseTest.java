package dev.baton.chaos.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.chaos.cases.Case.Item;
import dev.baton.chaos.cases.Case.Kind;
import java.util.List;
import org.junit.jupiter.api.Test;

class CaseTest {
  @Test
  void directivesCutTheSqlIntoStretches() {
    List<String> lines =
        List.of(
            "DO 1;",
            "-- a comment",
            "DO 2;",
            "-- step: start",
            "",
            "-- check: SELECT 1, '' => 1\t",
            "DO 3;");

    assertThat(Case.parse("a.sql", lines).items())
        .containsExactly(
            new Item(1, Kind.MYSQL, "DO 1;\n-- a comment\nDO 2;"),
            new Item(4, Kind.STEP, "start"),
            new Item(6, Kind.CHECK, "SELECT 1, '' => 1\t"),
            new Item(7, Kind.MYSQL, "DO 3;"));
  }

  @Test
  void aMisspeltDirectiveIsNoComment() {
    assertThatThrownBy(() -> Case.parse("a.sql", List.of("DO 1;", "-- chekc: SELECT 1 => 2")))
        .hasMessageStartingWith("a.sql:2: there is no directive 'chekc'");
  }
}
