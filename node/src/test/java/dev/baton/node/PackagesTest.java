package dev.baton.node;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.mysql.Gtid;
import dev.baton.node.mysql.GtidSet;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PackagesTest {
  private static final String ROOT = "dev.baton.node.";

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.baton.node");

  private static final Set<String> FOR_ALL = Set.of("util", "tls");
  private static final Pattern MAY_USE = Pattern.compile("May use (.*)\\. \\*/");

  @Test
  void eachPackageUsesOnlyWhatItsDescriptionAllows() {
    Set<String> offences = new TreeSet<>();
    for (JavaClass from : CLASSES) {
      String user = from.getPackageName().substring(ROOT.length());
      List<String> allowed = allowedFor(user);
      from.getDirectDependenciesFromSelf().stream()
          .map(dependency -> dependency.getTargetClass().getPackageName())
          .filter(name -> name.startsWith(ROOT))
          .map(name -> name.substring(ROOT.length()))
          .filter(used -> !used.equals(user) && !FOR_ALL.contains(used))
          .filter(
              used ->
                  !allowed.contains(used)
                      && !allowed.contains(used.replaceFirst("\\..*", "") + ".*"))
          .forEach(used -> offences.add(from.getSimpleName() + " uses " + used));
    }
    assertThat(offences).isEmpty();
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching(ROOT + "(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void onlyOneClassTouchesDebezium() {
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.GtidEncoding(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.debezium..", "com.github.shyiko..")
        .check(CLASSES);
  }

  @Test
  void gtidsStayBehindTheSourceInterface() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ROOT + "mysql..", ROOT + "altinity", ROOT + "check")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Gtid.class, GtidSet.class)
        .check(CLASSES);
  }

  @Test
  void replicationAndVerificationSendNoSqlToClickHouse() {
    noClasses()
        .that()
        .resideInAnyPackage(
            ROOT + "pipeline..",
            ROOT + "snapshot..",
            ROOT + "catalog",
            ROOT + "verify",
            ROOT + "checksum",
            ROOT + "targets")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Sql.class, Server.class, SqlClient.class, ServerGroup.class)
        .check(CLASSES);
  }

  /** The names after "May use" in its package-info.java. One that ends in .* covers subpackages. */
  private static List<String> allowedFor(String name) {
    Path file = Path.of("src/main/java", (ROOT + name).replace('.', '/'), "package-info.java");
    Matcher list =
        MAY_USE.matcher(contentOf(file.toFile(), UTF_8).replaceAll("\\s*\n( \\*(?!/))?\\s*", " "));
    return list.find() ? List.of(list.group(1).split(", | and ", -1)) : List.of();
  }
}
