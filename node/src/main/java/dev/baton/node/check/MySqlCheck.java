package dev.baton.node.check;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.check.Section.Part;
import dev.baton.node.config.Address;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.Settings;
import dev.baton.node.mysql.DefinitionReader;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.ReplicaChannel;
import dev.baton.node.mysql.ReplicationFilter;
import dev.baton.node.mysql.Retention;
import dev.baton.node.mysql.ServerVersion;
import dev.baton.node.mysql.SourceCheck;
import dev.baton.node.mysql.binlog.BinlogReader;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.schema.TableDefinition;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tests each server of the source, and learns its captured tables on the way. */
final class MySqlCheck {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final MySqlSource source;
  private final CaptureConfig capture;

  private final BufferSettings limits;

  /** Of each server, which are judged once the tables of all are known. */
  private final Map<Address, List<ReplicationFilter>> filters = new HashMap<>();

  private final Set<TableId> names = new HashSet<>();
  private @Nullable Map<TableId, TableDefinition> tables;
  private boolean fit = true;

  MySqlCheck(MySqlSource source, Settings settings) {
    this.source = source;
    this.capture = settings.capture();
    this.limits = settings.buffer();
  }

  List<Section> run() throws InterruptedException {
    Map<MySqlServer, Section> examined = new LinkedHashMap<>();
    for (MySqlServer server : source.servers()) {
      Section section;
      try {
        section = server.ask(TIMEOUT, connection -> examine(connection, server.address()));
        if (section.findings().stream().noneMatch(Finding::fails)) {
          section = section.with(tryStream(server));
        }
      } catch (ProblemException e) {
        section = Section.unusable(Part.MYSQL, server.address().toString(), e.problem());
      }
      examined.put(server, section);
    }
    List<Section> sections = new ArrayList<>();
    examined.forEach((server, section) -> sections.add(section.with(filtered(server.address()))));
    fit = sections.stream().flatMap(it -> it.findings().stream()).noneMatch(Finding::fails);
    return sections;
  }

  /** Asks for the binlog as a leader does. */
  private Optional<Finding> tryStream(MySqlServer server) throws InterruptedException {
    try {
      String executed = server.ask(TIMEOUT, server::state).executed().toString();
      BinlogReader.open(server, executed, limits).close();
      return StreamCheckpoint.tooLong(executed).map(Finding::error);
    } catch (ProblemException e) {
      Problem problem = e.problem();
      return Optional.of(
          Finding.error(
              problem.code() == Code.SOURCE_UNREACHABLE
                  ? Problem.of(
                      problem.code(),
                      "it answers queries, but sends no binlog: " + problem.message(),
                      "Name MySQL itself in database.hostname, and no proxy that passes only queries.")
                  : problem));
    }
  }

  /** A node reads no such server, unless it is the only one. */
  private Optional<Finding> filtered(Address address) {
    return Optional.of(ReplicationFilter.leftOut(filters.getOrDefault(address, List.of()), names))
        .filter(leftOut -> !leftOut.isEmpty())
        .map(
            leftOut ->
                new Finding(
                    source.servers().size() > 1,
                    ReplicationFilter.problem(address, leftOut),
                    List.of()));
  }

  /** The captured tables, if a server has told them. */
  Optional<Collection<TableDefinition>> tables() {
    return Optional.ofNullable(tables).map(Map::values);
  }

  /** Whether a node could read from every server. */
  boolean isFit() {
    return fit;
  }

  private Section examine(Connection connection, Address address) throws SQLException {
    Map<String, String> variables = SourceCheck.variables(connection, address);
    Map<TableId, TableDefinition> chosen = DefinitionReader.read(connection, capture::captures);
    MySqlGrants grants = new MySqlGrants(connection, variables);
    List<Finding> findings = new ArrayList<>(grants.findings(capture, chosen.values()));
    boolean seesStatus = grants.seesStatus();
    if (source.servers().size() > 1) {
      grants.forSeveralHosts().ifPresent(findings::add);
    }
    BinlogSettings binlog =
        new BinlogSettings(
            variables,
            Retention.read(connection),
            ServerVersion.of(connection).isMySqlFrom(80_000));
    findings.addAll(binlog.wrong(seesStatus && !ReplicaChannel.read(connection).isEmpty()));
    binlog.retention().ifPresent(findings::add);
    binlog.durability().ifPresent(findings::add);
    findings.addAll(PerconaCheck.findings(connection, variables, capture));
    names.addAll(chosen.keySet());
    if (seesStatus) {
      filters.put(
          address,
          ReplicationFilter.read(connection, !"0".equals(variables.get("lower_case_table_names"))));
    }
    if (seesStatus && "ON".equals(variables.get("log_bin"))) {
      findings.addAll(unlogged(connection, chosen.keySet()));
    }
    if (tables == null) {
      tables = chosen;
    }
    return Section.of(
        Part.MYSQL, address.toString(), "version " + variables.get("version"), findings);
  }

  private static List<Finding> unlogged(Connection connection, Set<TableId> chosen)
      throws SQLException {
    return chosen.stream()
        .map(TableId::database)
        .distinct()
        .filter(SourceCheck.loggedDatabases(connection).negate())
        .map(
            database ->
                Finding.error(
                    Problem.of(
                        Code.TABLE_UNSUPPORTED,
                        "binlog-do-db or binlog-ignore-db keeps the changes of %s out of the binlog"
                            .formatted(database),
                        "Remove that filter from MySQL's configuration and restart it, or exclude the database.")))
        .toList();
  }
}
