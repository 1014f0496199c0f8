package dev.baton.node.clickhouse.ddl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Sets;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.codec.TypeMapping;
import dev.baton.node.config.Shards;
import dev.baton.node.config.TableRules;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.ExactDates;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.Tenant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One table that a source table needs in ClickHouse.
 *
 * @param columns those that are sent
 * @param keepsRows whether it holds rows that the source has lost
 * @param keepsColumns whether it keeps the columns that the source drops
 * @param rules as in {@link TableRules#layout}
 * @param mapping whose own columns have the names that a target gets if they are free
 * @param others of a merged target's other live tables
 */
public record TargetSpec(
    Kind kind,
    TableDefinition source,
    TableId target,
    List<Column> columns,
    boolean keepsRows,
    boolean keepsColumns,
    Map<String, TableRules.Value> rules,
    Mapping mapping,
    List<Layout> others) {

  private static final Set<String> RESERVED =
      Set.of("_row_exists", "_block_number", "_block_offset");

  /** Of the database and the table together, so that the file of a dropped table can have both. */
  private static final int LONGEST_NAME = 213;

  /** What a table's rows mean. */
  public enum Kind {
    /** The latest version of each key counts, unless it is deleted. */
    ROWS("ReplacingMergeTree", "is_deleted", "UInt8"),
    /** Every row counts, by its sign. */
    CHANGES("MergeTree", "_sign", "Int8");

    final String engine;
    final String flag;
    final String flagType;

    Kind(String engine, String flag, String flagType) {
      this.engine = engine;
      this.flag = flag;
      this.flagType = flagType;
    }
  }

  /** What ends the name of a changelog. */
  public static final String CHANGELOG = "__changes";

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  /** Why ClickHouse would refuse one of its names. */
  public Optional<String> refusedName() {
    if (isTooLong(target)) {
      return Optional.of("the name %s is too long for ClickHouse".formatted(target));
    }
    return names().stream()
        .filter(RESERVED::contains)
        .findFirst()
        .map("ClickHouse reserves the name of its column %s"::formatted);
  }

  static boolean isTooLong(TableId table) {
    // In a file's name, each byte but a letter, a digit or an underscore takes three.
    byte[] name = (table.database() + table.table()).getBytes(UTF_8);
    return new String(name, ISO_8859_1).replaceAll("\\W", "%00").length() > LONGEST_NAME;
  }

  /** The columns that its sorting key must hold. */
  List<String> key() {
    return kind == Kind.ROWS ? source.key() : List.of();
  }

  /** What a table that Baton makes for it is sorted by, unless a rule puts more in front. */
  List<String> order(String versionColumn) {
    return kind == Kind.ROWS ? source.key() : List.of(versionColumn);
  }

  /** The table that Baton makes for it without rules. */
  ExistingTarget plainTable() {
    Layout layout = standard(Marker.NONE);
    Map<String, String> definitions = new LinkedHashMap<>();
    columns.forEach(column -> definitions.put(column.name(), TypeMapping.clickHouseType(column)));
    definitions.put(layout.versionColumn(), "UInt64");
    definitions.put(layout.flagColumn(), kind.flagType);
    String sorting =
        CreateStatement.key(order(layout.versionColumn()).stream().map(Sql::name).toList());
    return ExistingTarget.declared(
        target,
        false,
        new CreateStatement(definitions, List.of(), Map.of(CreateStatement.ORDER, sorting))
            .definition(List.of(), plainEngine(layout)));
  }

  /** Without replication. */
  String plainEngine(Layout layout) {
    List<String> named = engineColumns(layout);
    return kind.engine + (named.isEmpty() ? "" : "(" + Sql.names(named) + ")");
  }

  public TargetSpec with(Mapping next, List<Layout> nextOthers) {
    return new TargetSpec(
        kind, source, target, columns, keepsRows, keepsColumns, rules, next, nextOthers);
  }

  TargetSpec with(Map<String, TableRules.Value> otherRules) {
    return new TargetSpec(
        kind, source, target, columns, keepsRows, keepsColumns, otherRules, mapping, others);
  }

  Optional<TableRules.Value> typeRule(String column) {
    return rules.entrySet().stream()
        .filter(rule -> rule.getKey().equalsIgnoreCase(TableRules.TYPES + column))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  Optional<Tenant> tenant() {
    return Optional.ofNullable(mapping.tenant());
  }

  /** What precedes its table's name in a merged target. */
  String prefix() {
    return tenant()
        .map(Tenant::source)
        .map(it -> it.substring(0, it.length() - source.id().toString().length()))
        .orElse("");
  }

  boolean isNamedAfterSource() {
    TableId shown = mapping.sharding() == null ? target : Shards.distributed(target);
    return shown.equals(source.id())
        || (kind == Kind.CHANGES && shown.toString().equals(source.id() + CHANGELOG));
  }

  /** The name under which its plans are ordered. */
  public TableId queue() {
    return tenant().map(Tenant::queue).orElse(source.id());
  }

  Set<String> sentByOthers() {
    Set<String> names = new HashSet<>();
    others.forEach(other -> names.addAll(other.columns()));
    return names;
  }

  /**
   * Throws unless all tables of a merged target have the columns that it is sorted and partitioned
   * by.
   */
  void requireSharedKeys(Set<String> identity) {
    for (String name :
        others.isEmpty() ? Set.<String>of() : Sets.union(identity, Set.copyOf(key()))) {
      // The companion of a date is empty where it is not sent.
      if (ExactDates.dateOf(source, name).isEmpty()
          && (!names().contains(name)
              || others.stream().anyMatch(it -> !it.columns().contains(name)))) {
        throw lacksSharedKey(name);
      }
    }
  }

  ProblemException lacksSharedKey(String column) {
    return cannotMerge("not all of them have the key column " + column);
  }

  ProblemException needsOtherType(String column, String own, String others) {
    return cannotMerge(
        "its column %s needs %s, and the others need %s".formatted(column, own, others));
  }

  public ProblemException cannotMerge(String why) {
    return new ProblemException(
        new Problem(
            Code.TABLE_UNSUPPORTED,
            source.id(),
            "it can't share %s with the other tables there: %s".formatted(target, why),
            "Make them alike, or give it another target; then run \"baton resync %s\"."
                .formatted(source.id())));
  }

  /** The columns that its engine names. */
  List<String> engineColumns(Layout layout) {
    return kind == Kind.ROWS ? List.of(layout.versionColumn(), layout.flagColumn()) : List.of();
  }

  /** The layout of a table that Baton makes for it without rules. */
  public Layout standard(Marker marker) {
    return layout(key(), free("_version"), free(kind.flag), marker);
  }

  Layout layout(List<String> identity, String version, String flag, Marker marker) {
    List<String> types = columns.stream().map(TypeMapping::clickHouseType).toList();
    return new Layout(target, names(), types, identity, version, flag, marker).with(mapping);
  }

  /** A name of Baton's takes underscores until no column of the source has it. */
  String free(String name) {
    boolean taken = source.columns().stream().anyMatch(column -> column.name().equals(name));
    return taken ? free("_" + name) : name;
  }
}
