package dev.baton.chaos.cases;

import dev.baton.chaos.Servers;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.stack.SourceKind;
import dev.baton.chaos.stack.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(Servers.class)
class CasesIT {
  /** The others run under -Plong. */
  private static final String QUICK =
      "replicas-.*|rows-keyless-table|failover-clickhouse-outage|schema-(alters-in-a-row|rename-swap|type-and-key-change)|binlog-xa-rollback|value-character-sets|rules-(filter|merged-tenants)";

  static List<Case> cases() throws IOException {
    Path folder =
        Folders.root()
            .resolve(System.getProperty("cases.folder", "chaos-tests/src/test/resources/cases"));
    boolean all = Boolean.getBoolean("cases.all") || System.getProperty("cases.folder") != null;
    String names = "(" + System.getProperty("cases", all ? ".*" : QUICK) + ")\\.sql";
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.getFileName().toString().matches(names))
          .sorted()
          .map(Case::read)
          .filter(script -> script.suits(SourceKind.usual()))
          .toList();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void holds(Case script, Stack stack) {
    CaseRunner.run(stack, script);
  }
}
