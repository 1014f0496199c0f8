package dev.baton.node.check;

import dev.baton.coordinator.election.Directory;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.altinity.ConnectorTables;
import dev.baton.node.check.Section.Part;
import dev.baton.node.clickhouse.ProbedGroups;
import dev.baton.node.config.Configuration;
import dev.baton.node.config.ConfigurationException;
import dev.baton.node.config.KeeperSettings;
import dev.baton.node.config.Settings;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.util.Heap;
import dev.baton.node.util.Threads;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Runs the checks in the order in which they need each other, each as far as it can go. */
public final class SetUpCheck {
  private SetUpCheck() {}

  /**
   * Tests a file, and the servers that it names.
   *
   * @param source the one to test; empty for all
   * @param offline reads the file, and reaches no server
   */
  public static Report run(Path file, List<String> overrides, String source, boolean offline)
      throws InterruptedException {
    Configuration configuration;
    try {
      configuration = Configuration.read(file, overrides).only(source);
    } catch (ConfigurationException e) {
      List<Finding> mistakes =
          String.valueOf(e.getMessage())
              .lines()
              .map(line -> Finding.error(problem(Code.SETTING_WRONG, line)))
              .toList();
      return new Report(List.of(Section.of(Part.FILE, file.toString(), "", mistakes)));
    }
    return offline
        ? new Report(List.of(file(file, configuration)))
        : run(file, ConnectorTables.avoid(configuration), false);
  }

  /** {@code importing} if what bars an import is an error. */
  public static Report run(Path file, Configuration configuration, boolean importing)
      throws InterruptedException {
    List<Section> sections = new ArrayList<>(List.of(file(file, configuration)));
    Heap.setForThisProcess(configuration.settings().buffer().heap());
    TableObstacles obstacles = new TableObstacles();
    for (Settings source : configuration.sources()) {
      servers(source, obstacles, importing).stream()
          .map(it -> it.of(source.stream()))
          .filter(it -> !sections.contains(it))
          .toList()
          .forEach(sections::add);
    }
    return new Report(sections);
  }

  private static Section file(Path file, Configuration configuration) {
    return Section.of(
        Part.FILE,
        file.toString(),
        "",
        configuration.warnings().stream()
            .map(line -> Finding.warning(problem(Code.SETTING_DOUBTFUL, line)))
            .toList());
  }

  private static List<Section> servers(
      Settings settings, TableObstacles obstacles, boolean importing) throws InterruptedException {
    CompletableFuture<Section> keeper =
        CompletableFuture.supplyAsync(() -> keeper(settings), work -> Threads.start("check", work));
    MySqlSource source = new MySqlSource(settings.source(), settings.capture()::captures);
    MySqlCheck mysql = new MySqlCheck(source, settings);
    List<Section> sections = new ArrayList<>(mysql.run());
    Optional<Collection<TableDefinition>> tables = mysql.tables();
    try (ProbedGroups probes =
        ProbedGroups.start(
            settings, TableCheck.targets(tables.orElse(List.of()), settings.capture()))) {
      sections.add(keeper.join());
      sections.addAll(new ClickHouseCheck(probes, settings).run(tables.orElse(List.of())));
      LedgerCheck ledger = new LedgerCheck(probes, settings);
      sections.add(ledger.run(mysql.isFit() ? Optional.of(source) : Optional.empty()));
      if (tables.isEmpty() || probes.targets().replicas().outage().isPresent()) {
        sections.add(Section.skipped(Part.TABLES, "not tested without MySQL and ClickHouse"));
      } else {
        sections.addAll(
            new TableCheck(
                    probes.targets(),
                    settings,
                    mysql.isFit() ? Optional.of(source) : Optional.empty(),
                    obstacles)
                .run(tables.get(), ledger.catalog()));
        if (settings.connector().preceded() && !ledger.isStarted() && mysql.isFit()) {
          sections.add(new ConnectorCheck(settings, source, importing).run());
        }
      }
    }
    return sections;
  }

  private static Section keeper(Settings settings) {
    KeeperSettings keeper = settings.keeper().orElse(null);
    if (keeper == null) {
      return Section.skipped(
          Part.KEEPER, "keeper.connect is not set, so the nodes elect through the ledger's table");
    }
    try {
      int nodes =
          Directory.members(keeper.ensemble(), settings.name(), keeper.connectionTimeout()).size();
      return Section.of(Part.KEEPER, keeper.connect(), "live nodes: " + nodes, List.of());
    } catch (ProblemException e) {
      return Section.unusable(Part.KEEPER, keeper.connect(), e.problem());
    }
  }

  /** The reader's sentences give the cause first, and then the fix. */
  private static Problem problem(Code code, String sentences) {
    String[] parts = sentences.split("\\.(?: (?=[A-Z])|$)", 2);
    return Problem.of(code, parts[0], parts.length > 1 ? parts[1] : "");
  }
}
