package dev.baton.node.pipeline.catalog;

import com.google.common.collect.Collections2;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.RuleColumns;
import dev.baton.node.clickhouse.ddl.TargetSpec;
import dev.baton.node.codec.Masking;
import dev.baton.node.codec.TypeMapping;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.Keep;
import dev.baton.node.config.Shards;
import dev.baton.node.config.TableRules;
import dev.baton.node.mysql.sql.Charsets;
import dev.baton.node.pipeline.StreamProblems;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.ExactDates;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Sharding;
import dev.baton.node.targets.Tenant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one source table needs in ClickHouse under some settings. Snapshots, the stream and
 * verification follow the layouts that are planned from it.
 *
 * @param main its table of current rows, which is a view if it has no key
 * @param logged whether it needs its changelog
 */
public record TargetSpecs(TargetSpec main, TargetSpec log, boolean logged, CaptureConfig capture) {
  public static TargetSpecs of(TableDefinition table, CaptureConfig capture) {
    return of(table, capture, Set.of());
  }

  /** With companions for those of these dates that are sent as dates. */
  static TargetSpecs of(TableDefinition source, CaptureConfig capture, Set<String> exactDates) {
    TableId id = source.id();
    TableRules rules = capture.rulesOf(id);
    Set<String> sent =
        ImmutableSet.copyOf(
            Sets.filter(source.columnNames(), name -> capture.capturesColumn(id, name)));
    List<String> hashed =
        sent.stream().filter(name -> capture.exclusions().hashes(id, name)).toList();
    TableDefinition table =
        ExactDates.extend(
            source, Sets.filter(exactDates, date -> sent.contains(date) && !hashed.contains(date)));
    Set<String> own = source.columnNames();
    List<Column> columns =
        table.columns().stream()
            .filter(column -> !own.contains(column.name()) || sent.contains(column.name()))
            .map(column -> hashed.contains(column.name()) ? Masking.masked(column) : column)
            .toList();
    Shards shards = capture.shards();
    List<String> shardBy =
        sent.stream()
            .filter(name -> rules.shardColumns().contains(name.toLowerCase(Locale.ROOT)))
            .toList();
    Mapping mapping =
        new Mapping(
            rules.value(TableRules.WHERE).map(TableRules.Value::text).orElse(""),
            Map.of(),
            hashed,
            hashed.isEmpty() ? "" : capture.saltDigest(),
            rules.commitTime() ? RuleColumns.TIME : "",
            null,
            shards.weights().isEmpty()
                ? null
                : new Sharding(
                    shards.weights(),
                    // Once MySQL has renamed one, the target's own note tells which they are.
                    shardBy.size() < rules.shardColumns().size() ? List.of() : shardBy,
                    List.of()));
    TableId target = capture.target(id);
    boolean keepsColumns = capture.keeps(id, Keep.DROPS);
    boolean keyed = !table.key().isEmpty();
    return new TargetSpecs(
        new TargetSpec(
            TargetSpec.Kind.ROWS,
            table,
            target,
            columns,
            capture.archives(id),
            keepsColumns,
            keyed ? rules.layout() : Map.of(),
            mapping,
            List.of()),
        new TargetSpec(
            TargetSpec.Kind.CHANGES,
            table,
            changelogOf(target, capture),
            columns,
            true,
            keepsColumns,
            keyed ? rules.ofAllTargets() : rules.layout(),
            mapping,
            List.of()),
        !keyed || capture.logsChanges(id),
        capture);
  }

  public static TableId changelogOf(TableId target, CaptureConfig capture) {
    return capture.shards().beside(target, TargetSpec.CHANGELOG);
  }

  /** The name of the view that shows a table at any time. */
  static TableId pastOf(TableId target, CaptureConfig capture) {
    return capture.shards().beside(target, "__at");
  }

  /** The targets that several of these tables have. */
  public static Set<TableId> shared(Collection<TableId> tables, CaptureConfig capture) {
    Set<TableId> seen = new HashSet<>();
    return tables.stream()
        .map(capture::target)
        .filter(target -> !seen.add(target))
        .collect(Collectors.toSet());
  }

  /**
   * For a merged target that has these other live tables. {@code prefix} is as in {@link Sharing}.
   */
  public TargetSpecs merged(String prefix, List<TableState.Live> others) {
    for (String name : main.mapping().hashed()) {
      if (!rules().hashed().contains(name.toLowerCase(Locale.ROOT))
          && others.stream()
              .map(TableState.Live::layout)
              .anyMatch(
                  it -> it.columns().contains(name) && !it.mapping().hashed().contains(name))) {
        throw main.cannotMerge(
            "a hashed column was renamed to %s, which another has in clear".formatted(name));
      }
    }
    Mapping mapping =
        main.mapping().with(Tenant.of(prefix, table(), main.target(), RuleColumns.SOURCE));
    return new TargetSpecs(
        main.with(mapping, others.stream().map(TableState.Live::layout).toList()),
        log.with(
            mapping,
            others.stream()
                .flatMap(it -> Stream.ofNullable(it.changelog()))
                .map(Changelog::layout)
                .toList()),
        logged,
        capture);
  }

  /**
   * With what its filter compares texts by. {@code collations} is asked only if it has one that
   * does.
   */
  TargetSpecs collated(Supplier<Map<String, String>> collations, Map<String, String> before) {
    List<String> texts =
        main.mapping().filter(main.source()).stream()
            .flatMap(it -> it.columns().stream())
            .filter(column -> !column.charset().isEmpty())
            .map(Column::name)
            .toList();
    if (texts.isEmpty()) {
      return this;
    }
    // MySQL may have changed the column since. That DDL has the table planned again.
    Map<String, String> now = collations.get();
    Map<String, String> used = new HashMap<>();
    for (Column column :
        Collections2.filter(main.source().columns(), it -> texts.contains(it.name()))) {
      used.put(
          column.name(),
          Stream.of(now, before)
              .map(it -> it.getOrDefault(column.name(), ""))
              .filter(it -> Charsets.ofCollation(it).equals(column.charset()))
              .findFirst()
              .orElse(column.charset() + "_bin"));
    }
    Mapping mapping = main.mapping().withCollations(used);
    return new TargetSpecs(
        main.with(mapping, main.others()), log.with(mapping, log.others()), logged, capture);
  }

  public TableRules rules() {
    return capture.rulesOf(table());
  }

  /** Those that take rows. */
  public List<TargetSpec> written() {
    if (main.source().key().isEmpty()) {
      return List.of(log);
    }
    return logged ? List.of(main, log) : List.of(main);
  }

  /**
   * Why the table can't be replicated, whatever its targets are like.
   *
   * @param writer one other table that is written to a name
   */
  public List<Problem> obstacles(
      boolean withLog, Function<TableId, Optional<TableDefinition>> writer) {
    return obstacles(withLog, Optional.empty(), writer);
  }

  /**
   * The columns that the rules {@code soFar} name are known not to be mistyped, so the table may
   * have lost them.
   */
  List<Problem> obstacles(
      boolean withLog,
      Optional<TableRules> soFar,
      Function<TableId, Optional<TableDefinition>> writer) {
    TableId table = table();
    List<Problem> problems = new ArrayList<>();
    if (main.names().isEmpty() || !main.names().containsAll(main.source().key())) {
      problems.add(
          StreamProblems.unsupported(
              table,
              "column.include.list or column.exclude.list leaves out a column of its key, or all columns",
              "Correct that list, or exclude the table"));
    }
    for (Column column :
        Collections2.filter(main.source().columns(), it -> main.names().contains(it.name()))) {
      TypeMapping.unsupported(column)
          .map(
              why ->
                  StreamProblems.unsupported(
                      table, "its " + why, "Change the column, or add it to column.exclude.list"))
          .ifPresent(problems::add);
    }
    if (problems.isEmpty()) {
      RuleFlaws.of(main, capture, soFar)
          .forEach(
              why -> problems.add(new Problem(Code.TABLE_UNSUPPORTED, table, why, TableRules.FIX)));
    }
    List<TableId> names = new ArrayList<>();
    for (TargetSpec spec : withLog ? List.of(main, log) : List.of(main)) {
      names.add(spec.target());
      spec.refusedName()
          .ifPresent(
              why ->
                  problems.add(
                      StreamProblems.unsupported(table, why, "Rename it in MySQL, or exclude it")));
    }
    if (rules().history()) {
      names.add(pastOf(main.target(), capture));
    }
    names.forEach(
        name ->
            writer.apply(name).flatMap(other -> obstacle(name, other)).ifPresent(problems::add));
    return problems.stream().distinct().toList();
  }

  /** Why it can't use a name that another table uses. */
  private Optional<Problem> obstacle(TableId name, TableDefinition other) {
    if (!capture.target(other.id()).equals(main.target())) {
      return Optional.of(
          StreamProblems.unsupported(
              table(),
              "%s is written to its target %s already".formatted(other.id(), name),
              "Correct clickhouse.database.override.map or the rule's target, or exclude one of the two"));
    }
    Set<String> differences = rules().sharedDifferences(capture.rulesOf(other.id()));
    if (!differences.isEmpty()) {
      return Optional.of(
          main.cannotMerge(
                  "its rules and those of %s differ in %s"
                      .formatted(other.id(), String.join(", ", differences)))
              .problem());
    }
    return Optional.of(other)
        .filter(it -> it.key().isEmpty() != main.source().key().isEmpty())
        .map(
            it -> main.cannotMerge("only one of it and %s has a key".formatted(it.id())).problem());
  }

  private TableId table() {
    return main.source().id();
  }
}
