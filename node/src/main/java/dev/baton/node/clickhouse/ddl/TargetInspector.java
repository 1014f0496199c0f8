package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Maps;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.codec.Encoding;
import dev.baton.node.config.StreamName;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Checks in advance what {@link TablePlanner} would report for the tables that exist. Reads no
 * rows, and changes nothing.
 */
public final class TargetInspector {
  private final StreamName stream;
  private final ServerGroup group;
  private final PreviousWriter previousWriter;

  private final Map<String, Map<TableId, ExistingTarget>> databases = new HashMap<>();
  private final Set<TableId> seen = new HashSet<>();

  public TargetInspector(StreamName stream, ServerGroup group, PreviousWriter previousWriter) {
    this.stream = stream;
    this.previousWriter = previousWriter;
    this.group = group;
  }

  public StreamName stream() {
    return stream;
  }

  /** How many of the names that it was asked about are taken. */
  public int existing() {
    return seen.size();
  }

  /** Why the table of that name can't meet the target spec. */
  public Optional<FixableProblem> table(TargetSpec spec) {
    ExistingTarget found = find(spec.target()).orElse(null);
    if (found == null || (found.isView() && found.marker().exists())) {
      return Optional.empty();
    }
    Optional<FixableProblem> claimed = found.claimedFrom(stream.owner(), spec.source().id());
    if (claimed.isPresent()) {
      return claimed;
    }
    Layout standard = spec.standard(Marker.NONE);
    List<String> flaws = new ArrayList<>(found.engineFlaws(spec, standard));
    TablePlanner.replicationFlaw(group, found).ifPresent(flaws::add);
    boolean engineFits = flaws.isEmpty();
    ColumnEncodings encodings = ColumnEncodings.adopting(found, spec, previousWriter);
    // Baton itself alters a table that it has written.
    if (!found.marker().exists()) {
      flaws.addAll(found.flaws(spec, found.ownNames(spec, standard), encodings));
    }

    if (flaws.isEmpty()) {
      return Optional.empty();
    }
    Problem problem = found.unsuitable(spec, flaws).problem();
    return Optional.of(
        new TargetFix(group, found, encodings, spec, previousWriter).of(problem, engineFits));
  }

  /**
   * What the rules make of a new table, without Baton's constraints and its replication. Throws the
   * table's problem if one can't work.
   */
  public String createStatement(TargetSpec spec) {
    RuleTrial trial = new RuleTrial(group.active(), spec);
    trial.run();
    return "CREATE TABLE %s %s".formatted(Sql.name(spec.target()), trial.definition());
  }

  /**
   * The columns of a table made by hand whose types hold only some of the source's numbers or
   * dates.
   */
  public List<String> narrowColumns(TargetSpec spec) {
    // A connector's narrow columns keep its encodings, of which it warns itself.
    return find(spec.target())
        .filter(found -> !found.marker().exists() && previousWriter.equals(PreviousWriter.NONE))
        .stream()
        .flatMap(
            found ->
                Maps.filterValues(
                    ColumnEncodings.adopting(found, spec, previousWriter).byColumn(),
                    Encoding.CHECKED::equals)
                    .keySet()
                    .stream())
        .toList();
  }

  /** Why a table without a key can't have its view. */
  public Optional<FixableProblem> view(TargetSpec spec) {
    return find(spec.target())
        .filter(found -> !found.marker().exists())
        .map(
            found ->
                new TargetFix(group, found, ColumnEncodings.NONE, spec, PreviousWriter.NONE)
                    .aside(found.unsuitable(spec, List.of(ViewPlanner.NAME_OF_A_VIEW)).problem()));
  }

  private Optional<ExistingTarget> find(TableId id) {
    Optional<ExistingTarget> found =
        Optional.ofNullable(databases.computeIfAbsent(id.database(), this::read).get(id));
    found.ifPresent(table -> seen.add(id));
    return found;
  }

  /** A replica that lacks a table gets it from one that has it. */
  private Map<TableId, ExistingTarget> read(String database) {
    Map<TableId, ExistingTarget> tables = new HashMap<>();
    for (Server each : group.healthy()) {
      ExistingTarget.readAll(each, database).forEach(tables::putIfAbsent);
    }
    return tables;
  }
}
