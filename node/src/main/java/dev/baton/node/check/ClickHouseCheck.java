package dev.baton.node.check;

import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.check.Section.Part;
import dev.baton.node.clickhouse.KeepAlive;
import dev.baton.node.clickhouse.ProbedGroups;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.config.Settings;
import dev.baton.node.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tests each address of ClickHouse, for whatever the configuration uses it for. */
record ClickHouseCheck(ProbedGroups probes, Settings settings) {
  List<Section> run(Collection<TableDefinition> tables) {
    List<Section> sections = new ArrayList<>();
    for (ServerGroup group : probes.all()) {

      for (Replica replica : group.replicas().all()) {
        String subject =
            replica.url() + (group.equals(probes.targets()) ? "" : " as " + group.login().user());
        try {
          Optional<Problem> fault = group.replicas().fault(replica);
          if (fault.isPresent()) {
            sections.add(
                unusable(
                    subject, fault.get(), () -> grants(group, group.anyServer(replica), tables)));
          } else {
            sections.add(examine(group, replica, subject, tables));
          }
        } catch (ProblemException e) {
          sections.add(Section.unusable(Part.CLICKHOUSE, subject, e.problem()));
        }
      }
    }
    return sections;
  }

  private Section examine(
      ServerGroup group, Replica address, String subject, Collection<TableDefinition> tables) {
    List<Server> servers = group.servers(address);
    Set<Finding> findings = new LinkedHashSet<>();
    group.hiddenFaults(address).forEach(fault -> findings.add(Finding.error(fault)));
    List<Server> examined = servers.stream().filter(group.healthyOnAllShards()::contains).toList();
    examined.forEach(server -> findings.addAll(grants(group, server, tables)));
    String note =
        examined.isEmpty()
            ? "another address of the same server"
            : examined.stream()
                .map(server -> server.capabilities().version())
                .distinct()
                .collect(Collectors.joining(", ", "version ", ""));
    if (group.shardAt(address) > 0) {
      note += ", shard " + group.shardAt(address);
    }
    if (servers.size() > 1) {
      note += ", a load balancer before %d replicas".formatted(servers.size());
    }
    if (group.equals(probes.targets()) && findings.stream().noneMatch(Finding::fails)) {
      Server server = group.shard(Math.max(1, group.shardAt(address))).server(address);
      KeepAlive.doubt(server).map(Finding::warning).ifPresent(findings::add);
      findings.addAll(TrialInsert.through(server, settings.buffer().maxBytes()));
    }
    return Section.of(Part.CLICKHOUSE, subject, note, List.copyOf(findings));
  }

  /** A probe stops at the first grant that it lacks, so the server is asked for all of them. */
  private static Section unusable(String subject, Problem problem, Supplier<List<Finding>> grants) {
    List<Finding> lacking = problem.code() == Code.ACCESS_DENIED ? grants.get() : List.of();
    return lacking.stream().anyMatch(Finding::fails)
        ? Section.of(Part.CLICKHOUSE, subject, "", lacking)
        : Section.unusable(Part.CLICKHOUSE, subject, problem);
  }

  private List<Finding> grants(
      ServerGroup group, SqlClient server, Collection<TableDefinition> tables) {
    Set<String> databases = new TreeSet<>();
    if (group.equals(probes.targets())) {
      TableCheck.targets(tables, settings.capture())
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
