package dev.baton.chaos.drill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.process.Folders;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class DrillCommandTest {
  private final StringWriter printed = new StringWriter();

  @Test
  void listsEachDrillThatTheDocsDescribe() throws IOException {
    assertThat(run("--list")).isZero();

    String docs = Files.readString(Folders.root().resolve("docs/drills.md"));
    for (Drill drill : Catalog.all()) {
      assertThat(printed.toString()).contains(drill.name() + " ");
      assertThat(docs).contains("`" + drill.name() + "`");
    }
  }

  @Test
  void runsALongDrillOnlyIfItIsNamed() {
    assertThat(Catalog.select(List.of())).isNotEmpty().noneMatch(Drill::isLong);
    assertThat(Catalog.select(List.of("soak"))).singleElement().matches(Drill::isLong);
  }

  @Test
  void refusesAWrongCallBeforeItStartsAnything() {
    assertThat(run("kill-leader", "kill-ledger")).isEqualTo(2);
    assertThat(run("kill-leader", "--minutes", "1")).isEqualTo(2);
    assertThat(run("soak", "--minutes", "NaN")).isEqualTo(2);
    assertThat(run("soak", "--report", "no/such/folder/soak.html")).isEqualTo(2);
    assertThat(printed.toString())
        .contains("no drill 'kill-ledger'", "for the long drills", "between", "Can't write");
  }

  private int run(String... arguments) {
    PrintWriter out = new PrintWriter(printed, true);
    return new CommandLine(new DrillCommand()).setOut(out).setErr(out).execute(arguments);
  }
}
