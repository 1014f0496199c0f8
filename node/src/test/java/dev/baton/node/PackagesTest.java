package dev.baton.node;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class PackagesTest {
  private static final String ROOT = "dev.baton.node.";

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.baton.node");

  /**
   * Besides util and tls, which all may use. Each uses only those above it, so there is no cycle.
   */
  private static final Map<String, List<String>> MAY_USE =
      Map.ofEntries(
          Map.entry("util", List.of()),
          Map.entry("tls", List.of()),
          Map.entry("config", List.of()),
          Map.entry("schema", List.of()),
          Map.entry("types", List.of("schema")),
          Map.entry("api", List.of("config")),
          Map.entry("source", List.of("config")),
          Map.entry("clickhouse", List.of("config")),
          Map.entry("sink", List.of("clickhouse", "schema", "types")),
          Map.entry("ddl", List.of("clickhouse", "schema", "types", "sink")),
          Map.entry("catalog", List.of("config", "schema", "types", "source", "sink", "ddl")),
          Map.entry("store", List.of("config", "types", "clickhouse", "sink", "ddl", "catalog")),
          Map.entry(
              "batch",
              List.of(
                  "config",
                  "schema",
                  "types",
                  "source",
                  "clickhouse",
                  "sink",
                  "ddl",
                  "catalog",
                  "store")),
          Map.entry(
              "copy",
              List.of(
                  "config",
                  "schema",
                  "types",
                  "source",
                  "clickhouse",
                  "sink",
                  "ddl",
                  "catalog",
                  "store")),
          Map.entry(
              "changelog",
              List.of(
                  "config",
                  "schema",
                  "types",
                  "source",
                  "clickhouse",
                  "sink",
                  "ddl",
                  "catalog",
                  "copy")),
          Map.entry(
              "verify",
              List.of(
                  "ddl",
                  "schema",
                  "types",
                  "source",
                  "clickhouse",
                  "sink",
                  "catalog",
                  "store",
                  "batch",
                  "copy",
                  "config")),
          Map.entry(
              "run",
              List.of(
                  "altinity",
                  "verify",
                  "changelog",
                  "config",
                  "schema",
                  "types",
                  "api",
                  "source",
                  "clickhouse",
                  "sink",
                  "ddl",
                  "catalog",
                  "store",
                  "batch",
                  "copy")),
          Map.entry(
              "altinity",
              List.of(
                  "config",
                  "schema",
                  "types",
                  "source",
                  "clickhouse",
                  "sink",
                  "ddl",
                  "catalog",
                  "store",
                  "batch")),
          Map.entry(
              "check",
              List.of(
                  "altinity",
                  "config",
                  "schema",
                  "types",
                  "source",
                  "clickhouse",
                  "sink",
                  "ddl",
                  "catalog",
                  "store",
                  "batch",
                  "verify")),
          Map.entry("cli", List.of("altinity", "check", "config", "api", "run")));

  @Test
  void eachPackageUsesOnlyWhatItMay() {
    Set<String> offences = new TreeSet<>();
    for (JavaClass from : CLASSES) {
      String user = from.getPackageName().substring(ROOT.length());
      from.getDirectDependenciesFromSelf().stream()
          .map(dependency -> dependency.getTargetClass().getPackageName())
          .filter(name -> name.startsWith(ROOT))
          .map(name -> name.substring(ROOT.length()))
          .filter(
              used ->
                  !used.equals(user)
                      && !Set.of("util", "tls").contains(used)
                      && !MAY_USE.get(user).contains(used))
          .forEach(used -> offences.add(from.getSimpleName() + " uses " + used));
    }
    assertThat(offences).isEmpty();
  }

  @Test
  void onlyOneClassTouchesDebezium() {
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.BinlogReader(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.debezium..", "com.github.shyiko..")
        .check(CLASSES);
  }
}
