package dev.baton.chaos.cases;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.stack.Stack;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A few cases on each other kind of source. {@code BATON_MYSQL} runs any test on one of them. */
@ExtendWith(Servers.class)
@OneServer
class SourceCasesIT {
  @ParameterizedTest
  @CsvSource({
    "mariadb, mariadb-types",
    "mariadb, mariadb-ddl",
    "mariadb, mariadb-domains",
    "5.7, value-json-text",
    "8.4-nogtid, source-gtids-turned-on"
  })
  void holds(String source, String name, Stack stack) {
    run(source, name, stack);
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "mariadb, mariadb-system-versions",
    "mariadb, mariadb-old-temporals",
    "mariadb, mariadb-replaced-archive",
    "5.7-nogtid, source-gtids-turned-on",
    "5.7, schema-type-and-key-change"
  })
  void soDoTheOthers(String source, String name, Stack stack) {
    run(source, name, stack);
  }

  private static void run(String source, String name, Stack stack) {
    Servers.use(source, stack);
    CaseRunner.run(stack, Case.named(name));
  }
}
