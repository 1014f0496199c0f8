package dev.baton.node.check;

import com.google.common.collect.Iterables;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.altinity.LegacyEncodings;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.check.Section.Part;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.ShardAdvice;
import dev.baton.node.clickhouse.ddl.FixableProblem;
import dev.baton.node.clickhouse.ddl.PreviousWriter;
import dev.baton.node.clickhouse.ddl.TargetInspector;
import dev.baton.node.clickhouse.verify.ViewProblems;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.Settings;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.UnmatchedExclusions;
import dev.baton.node.pipeline.catalog.TargetSpecs;
import dev.baton.node.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Tests the captured tables against the targets that exist, and the views on those.
 *
 * @param source absent if it can't be asked for rows
 * @param earlier has the tables of the sources before this one
 */
record TableCheck(
    ServerGroup group, Settings settings, Optional<MySqlSource> source, TableObstacles earlier) {
  /** The tables that would take rows. */
  static Set<TableId> targets(Collection<TableDefinition> tables, CaptureConfig capture) {
    Set<TableId> targets = new TreeSet<>();
    tables.forEach(
        table ->
            TargetSpecs.of(table, capture).written().forEach(spec -> targets.add(spec.target())));
    return targets;
  }

  List<Section> run(Collection<TableDefinition> tables, Optional<Catalog> catalog) {
    CaptureConfig capture =
        catalog
            .filter(it -> !it.tables().isEmpty())
            .map(Catalog::capture)
            .map(settings.capture()::learningFrom)
            .orElseGet(() -> settings.capture().on(ShardAdvice.first(group)));
    List<Section> sections =
        new ArrayList<>(List.of(guarded(Part.TABLES, () -> tables(tables, catalog, capture))));
    if (!settings.capture().rules().isEmpty()) {
      TargetInspector inspector =
          new TargetInspector(settings.stream(), group, PreviousWriter.NONE);
      sections.add(guarded(Part.RULES, () -> new RuleCheck(inspector, capture).run(tables)));
    }
    sections.add(guarded(Part.VIEWS, () -> views(tables, capture)));
    return sections;
  }

  private Section tables(
      Collection<TableDefinition> tables, Optional<Catalog> catalog, CaptureConfig capture) {
    List<Finding> findings = new ArrayList<>();
    ShardAdvice.of(group, capture.shards(), () -> targets(tables, capture))
        .obstacle()
        .map(Finding::warning)
        .ifPresent(findings::add);
    ShardContents.problems(group, targets(tables, capture))
        .forEach(it -> findings.add(Finding.warning(it)));
    source.ifPresent(
        it ->
            UnmatchedExclusions.find(it, capture)
                .forEach(problem -> findings.add(Finding.error(problem))));
    if (tables.isEmpty()) {
      findings.add(Finding.warning(CaptureConfig.NO_TABLES));
    }
    if (settings.connector().preceded() && source.isEmpty()) {
      return Section.skipped(Part.TABLES, "the connector's tables are tested once MySQL passes");
    }
    boolean started = catalog.filter(it -> !it.tables().isEmpty()).isPresent();
    List<Problem> refusals = new ArrayList<>();
    TargetInspector inspection =
        new TargetInspector(
            settings.stream(),
            group,
            source
                .map(
                    it ->
                        LegacyEncodings.of(
                            settings.connector(),
                            it,
                            group,
                            () -> started,
                            doubt -> findings.add(Finding.warning(doubt)),
                            refusals::add))
                .orElse(PreviousWriter.NONE));

    for (TableDefinition table : Iterables.filter(tables, it -> capture.captures(it.id()))) {
      TargetSpecs specs = TargetSpecs.of(table, capture);
      List<Problem> obstacles = earlier.of(specs);
      obstacles.forEach(problem -> findings.add(Finding.error(problem)));
      if (obstacles.isEmpty()) {
        List<FixableProblem> found = new ArrayList<>();
        specs.written().forEach(spec -> inspection.table(spec).ifPresent(found::add));
        List<String> narrow = inspection.narrowColumns(specs.main());
        if (!narrow.isEmpty()) {
          findings.add(
              Finding.warning(
                  new Problem(
                      Code.TARGET_UNSUITABLE,
                      table.id(),
                      "its target holds only some of the values that MySQL allows in "
                          + String.join(", ", narrow),
                      "Any other value halts the table. If that is not meant, widen the target's type.")));
        }
        if (table.key().isEmpty()) {
          inspection.view(specs.main()).ifPresent(found::add);
        }
        // The statements would declare the guess, so they wait until a person has decided.
        if (started || refusals.isEmpty()) {
          found.forEach(it -> findings.add(Finding.error(it.problem(), it.statements())));
        }
        refusals.forEach(it -> findings.add(started ? Finding.warning(it) : Finding.error(it)));
        refusals.clear();
      }
    }
    // What halted a table in the past may be fixed by now, or be nothing that a check can see.
    for (Problem halted : catalog.map(Catalog::problems).orElse(List.of())) {
      if (findings.stream().noneMatch(it -> Objects.equals(it.problem().table(), halted.table()))) {
        findings.add(
            Finding.warning(
                new Problem(
                    halted.code(),
                    halted.table(),
                    "it is halted since " + halted.message(),
                    halted.fix())));
      }
    }
    if (group.lacksQuorum()) {
      findings.add(Finding.warning(ServerGroup.NO_QUORUM));
    }
    return Section.of(
        Part.TABLES,
        "",
        "%d captured, %d targets and changelogs exist"
            .formatted(tables.size(), inspection.existing()),
        findings);
  }

  private Section views(Collection<TableDefinition> tables, CaptureConfig capture) {
    Set<Finding> findings = new LinkedHashSet<>();
    ViewProblems views =
        new ViewProblems(group, new ClickHouseGrants(group, group.active())::mayNotSet);
    for (TableDefinition table : tables) {
      views
          .of(table.id(), targets(List.of(table), capture))
          .forEach(it -> findings.add(Finding.error(it.problem(), it.statements())));
    }
    return Section.of(Part.VIEWS, "", "", List.copyOf(findings));
  }

  private static Section guarded(Part part, Supplier<Section> test) {
    try {
      return test.get();
    } catch (ProblemException e) {
      return Section.unusable(part, "", e.problem());
    }
  }
}
