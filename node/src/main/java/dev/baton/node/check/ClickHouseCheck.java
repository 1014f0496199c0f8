package dev.baton.node.check;

import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.check.Section.Part;
import dev.baton.node.clickhouse.Capabilities;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Probes;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.config.Settings;
import dev.baton.node.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Tests each address of ClickHouse, for whatever the configuration uses it for. */
record ClickHouseCheck(Probes probes, Settings settings) {
  List<Section> run(Collection<TableDefinition> tables) {
    List<Section> sections = new ArrayList<>();
    for (ServerGroup group : probes.all()) {
      Set<String> examined = new HashSet<>();
      for (Replica replica : group.replicas().all()) {
        String subject =
            replica.url() + (group.equals(probes.targets()) ? "" : " as " + group.login().user());
        try {
          Optional<Problem> fault = group.replicas().fault(replica);
          if (fault.isPresent()) {
            sections.add(
                unusable(
                    subject, fault.get(), () -> examine(group, group.server(replica), tables)));
            continue;
          }
          Capabilities known = group.capabilities(replica);
          boolean first = examined.add(known.identity());
          sections.add(
              Section.of(
                  Part.CLICKHOUSE,
                  subject,
                  first ? "version " + known.version() : "another address of the same server",
                  first ? examine(group, group.server(replica), tables) : List.of()));

        } catch (Fault fault) {
          sections.add(Section.unusable(Part.CLICKHOUSE, subject, fault.problem()));
        }
      }
    }
    return sections;
  }

  /** A probe stops at the first grant that it lacks, so the server is asked for all of them. */
  private static Section unusable(String subject, Problem problem, Supplier<List<Finding>> grants) {
    List<Finding> lacking = problem.code() == Code.ACCESS_DENIED ? grants.get() : List.of();
    return lacking.stream().anyMatch(Finding::fails)
        ? Section.of(Part.CLICKHOUSE, subject, "", lacking)
        : Section.unusable(Part.CLICKHOUSE, subject, problem);
  }

  private List<Finding> examine(
      ServerGroup group, Server server, Collection<TableDefinition> tables) {
    Set<String> databases = new TreeSet<>();
    if (group.equals(probes.targets())) {
      TableCheck.targets(tables, settings.selection())
          .forEach(target -> databases.add(target.database()));
      // Tables are built and retired there.
      databases.add(settings.ledger().table().database());
    }
    Stream.of(settings.ledger(), settings.history())
        .filter(store -> store.servers().equals(group.login()))
        .forEach(store -> databases.add(store.table().database()));
    return new ClickHouseGrants(group, server).findings(databases);
  }
}
