package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Iterables;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Deduplication;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.MarkerSql;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.codec.TypeMapping;
import dev.baton.node.config.StreamName;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A table as ClickHouse describes it, and whether it can hold a source table. */
record ExistingTarget(
    TableId id,
    String engine,
    String engineFull,
    String sortingKey,
    Map<String, Field> fields,
    String statement) {
  /** {@code computed} is MATERIALIZED or ALIAS; {@code inKey} is the sorting or partition key. */
  record Field(String type, boolean computed, boolean inKey, String defaultExpression) {}

  static Optional<ExistingTarget> read(Server server, TableId id) {
    return Optional.ofNullable(
        read(server, id.database(), Sql.is(id, "name"), Sql.is(id, "table")).get(id));
  }

  static Map<TableId, ExistingTarget> readAll(Server server, String database) {
    String condition = "database = " + Sql.text(database);
    return read(server, database, condition, condition);
  }

  /** As a CREATE statement, or the part of it after the name, describes it. */
  static ExistingTarget declared(TableId id, boolean view, String statement) {
    if (view) {
      return new ExistingTarget(id, "View", "", "", Map.of(), statement);
    }
    CreateStatement table = CreateStatement.of(statement);
    Map<String, Field> fields = new LinkedHashMap<>();
    table
        .columns()
        .forEach(
            (name, definition) -> {
              List<String> words = Expressions.words(definition);
              String kind = words.size() > 1 ? words.get(1) : "";
              boolean computed = kind.matches("MATERIALIZED|ALIAS");
              String expression =
                  !computed && !kind.matches("DEFAULT|EPHEMERAL")
                      ? ""
                      : words.stream()
                          .skip(2)
                          .takeWhile(
                              word ->
                                  !word.matches("(?s)COMMENT|TTL|SETTINGS|(CODEC|STATISTICS)\\(.*"))
                          .collect(Collectors.joining(" "));
              fields.put(name, new Field(words.get(0), computed, table.isInKey(name), expression));
            });
    String engine = table.clause(CreateStatement.ENGINE);
    return new ExistingTarget(
        id,
        Expressions.tokens(engine).get(0),
        engine + table.withClause(CreateStatement.COMMENT, Optional.empty()).afterEngine(),
        String.join(", ", Expressions.keyParts(table.clause(CreateStatement.ORDER))),
        fields,
        statement);
  }

  private static Map<TableId, ExistingTarget> read(
      Server server, String database, String ofTables, String ofColumns) {
    Map<String, Map<String, Field>> fields = new HashMap<>();
    for (List<String> row :
        server.select(
            "SELECT table, name, type, default_kind IN ('MATERIALIZED', 'ALIAS'),"
                + " is_in_sorting_key OR is_in_partition_key, default_expression FROM system.columns WHERE "
                + ofColumns)) {
      fields
          .computeIfAbsent(row.get(0), table -> new LinkedHashMap<>())
          .put(
              row.get(1),
              new Field(row.get(2), row.get(3).equals("1"), row.get(4).equals("1"), row.get(5)));
    }
    Map<TableId, ExistingTarget> tables = new HashMap<>();
    for (List<String> row :
        server.select(
            "SELECT name, engine, engine_full, sorting_key, create_table_query FROM system.tables WHERE "
                + ofTables)) {
      TableId id = new TableId(database, row.get(0));
      tables.put(
          id,
          new ExistingTarget(
              id,
              row.get(1),
              row.get(2),
              row.get(3),
              fields.getOrDefault(id.table(), Map.of()),
              row.get(4)));
    }
    return tables;
  }

  Marker marker() {
    return MarkerSql.in(statement);
  }

  Optional<String> owner() {
    return TargetNote.OWNER.in(statement);
  }

  RowNotes notes() {
    return new RowNotes(this);
  }

  /** The problem of a table that another cluster writes. */
  Optional<FixableProblem> claimedFrom(String cluster, TableId source) {
    return owner()
        // A cluster that turns to several sources keeps its targets.
        .filter(owner -> !owner.equals(cluster) && !cluster.equals(owner + StreamName.ALL_SOURCES))
        .map(
            owner ->
                new FixableProblem(
                    new Problem(
                        Code.TARGET_CLAIMED,
                        source,
                        "its target %s belongs to the cluster %s".formatted(id, owner),
                        "Give this cluster other targets. Or hand the table over with this statement, which stops that cluster's inserts, and then run \"baton resync %s\":"
                            .formatted(source)),
                    List.of(
                        "ALTER TABLE %s %s"
                            .formatted(
                                Sql.name(id),
                                String.join(
                                    ", ",
                                    Iterables.concat(
                                        MarkerSql.drop(marker()),
                                        TargetNote.OWNER.set(statement, cluster)))))));
  }

  /** The same table once it has that note. */
  ExistingTarget with(TargetNote note, Object value) {
    return new ExistingTarget(
        id,
        engine,
        engineFull,
        sortingKey,
        fields,
        declaring(CreateStatement.of(statement).with(note, value), marker()));
  }

  private static String declaring(CreateStatement table, Marker marker) {
    return table.definition(
        marker.exists() ? MarkerSql.constraints(marker) : List.of(),
        table.clause(CreateStatement.ENGINE));
  }

  boolean isView() {
    return engine.equals("View");
  }

  /** As CREATE names it. */
  String kind() {
    return isView() ? "VIEW" : "TABLE";
  }

  /** What follows the name in the CREATE of a further replica of it, as this server has it. */
  String definitionOn(Server holder) {
    String definition = CreateStatement.definitionIn(statement);
    return engineFull.contains("{uuid}")
        ? ReplicatedTables.pinPath(
            definition, holder.value("SELECT uuid FROM system.tables WHERE " + Sql.is(id, "name")))
        : definition;
  }

  /** The same table as it will be under another name and marker. */
  ExistingTarget as(TableId name, Marker next) {
    String marked =
        marker().exists()
            ? statement.replace(marker().toString(), next.toString())
            : isView() ? statement : declaring(CreateStatement.of(statement), next);
    return new ExistingTarget(name, engine, engineFull, sortingKey, fields, marked);
  }

  /** The same table with one more column. */
  ExistingTarget withColumn(String name, String type) {
    Map<String, Field> more = new LinkedHashMap<>(fields);
    more.put(name, new Field(type, false, false, ""));
    return new ExistingTarget(
        id,
        engine,
        engineFull,
        sortingKey,
        more,
        declaring(CreateStatement.of(statement).withColumn(name, type), marker()));
  }

  /** As {@link CreateStatement#comments}. */
  Map<String, String> comments() {
    return engine.endsWith("MergeTree") && statement.contains(" COMMENT '")
        ? CreateStatement.of(statement).comments()
        : Map.of();
  }

  /** The name that one of Baton's columns has here, with whatever underscores it took. */
  Optional<String> columnLike(String name, Set<String> ofSource) {
    return fields.keySet().stream()
        .filter(it -> it.matches("_*" + name) && !ofSource.contains(it) && stores(it))
        .max(Comparator.comparingInt(String::length));
  }

  /** The column that tells the tables of a merged target apart. */
  Optional<String> sourceColumn(Set<String> ofSource) {
    return columnLike(RuleColumns.SOURCE, ofSource).filter(identity()::contains);
  }

  boolean stores(String column) {
    Field field = fields.get(column);
    return field != null && !field.computed();
  }

  /** Its columns in the sorting or the partition key. */
  List<String> identity() {
    return fields.entrySet().stream()
        .filter(it -> it.getValue().inKey())
        .map(Map.Entry::getKey)
        .toList();
  }

  boolean replicated() {
    return engine.startsWith("Replicated") || engine.startsWith("Shared");
  }

  /** How many inserts back a table that is not replicated still knows a repeated one. */
  long deduplicationWindow() {
    return Deduplication.PLAIN.windowIn(engineFull).orElse(0);
  }

  /**
   * The names of its version and flag columns. Throws {@code TARGET_UNSUITABLE} if it has another
   * engine than the target spec needs, or lacks them.
   *
   * @param known as it was last written, or as Baton would make it
   */
  List<String> ownColumns(TargetSpec spec, Layout known) {
    List<String> flaws = engineFlaws(spec, known);
    if (!flaws.isEmpty()) {
      throw unsuitable(spec, flaws);
    }
    return ownNames(spec, known);
  }

  /** Those that its engine names, and for the rest the known ones. */
  List<String> ownNames(TargetSpec spec, Layout known) {
    List<String> named =
        spec.kind() == TargetSpec.Kind.ROWS && hasEngine(spec) ? engineColumns() : List.of();
    return List.of(
        named.isEmpty() ? known.versionColumn() : named.get(0),
        named.size() < 2 ? known.flagColumn() : named.get(1));
  }

  /** What no change of the source's columns can fix. */
  List<String> engineFlaws(TargetSpec spec, Layout known) {
    if (!hasEngine(spec)) {
      return List.of("its engine is %s, not %s".formatted(engine, spec.kind().engine));
    }
    if (spec.kind() == TargetSpec.Kind.ROWS && engineColumns().size() < 2) {
      return List.of("its engine does not name a version and a delete column");
    }
    List<String> own = ownNames(spec, known);
    List<String> flaws = new ArrayList<>();
    checkOwn(own.get(0), "UInt64", flaws);
    checkOwn(own.get(1), spec.kind().flagType, flaws);
    if (Deduplication.REPLICATED.isOffIn(engineFull)) {
      flaws.add("it does not deduplicate inserts");
    }
    if (spec.kind() == TargetSpec.Kind.CHANGES && engineFull.contains(" TTL ")) {
      flaws.add("it has a TTL, and its sums are right only while it keeps every row");
    }
    return flaws;
  }

  private boolean hasEngine(TargetSpec spec) {
    return engine.matches("(Replicated|Shared)?" + spec.kind().engine);
  }

  /** The ways in which it would lose data, as it is. */
  List<String> flaws(TargetSpec spec, List<String> own, ColumnEncodings encodings) {
    List<String> flaws = new ArrayList<>();
    List<String> names = spec.names();
    own.stream()
        .filter(names::contains)
        .forEach(
            name ->
                flaws.add("Baton would use " + name + ", which is also a column of the source"));
    spec.columns().forEach(column -> check(spec, column, encodings, flaws));
    encodings
        .unkeptKeys(this, spec)
        .forEach(
            name ->
                flaws.add(
                    "its key column %s is encoded as \"%s\", which can't keep its keys distinct"
                        .formatted(name, encodings.byColumn().get(name))));
    List<String> sorted = Expressions.split(sortingKey).stream().map(Expressions::unquote).toList();
    spec.key().stream()
        .filter(column -> !sorted.contains(column))
        .forEach(column -> flaws.add("its sorting key lacks the key column " + column));
    fields.forEach(
        (name, field) -> {
          if (!names.contains(name)
              && field.inKey()
              && spec.kind() == TargetSpec.Kind.ROWS
              && !sourceColumn(spec.source().columnNames()).equals(Optional.of(name))) {
            flaws.add("it is sorted or partitioned by " + name + ", which is not from the source");
          }
        });
    return flaws;
  }

  ProblemException unsuitable(TargetSpec spec, List<String> flaws) {
    TableDefinition source = spec.source();
    return new ProblemException(
        new Problem(
            Code.TARGET_UNSUITABLE,
            source.id(),
            "the existing target %s can't hold it: %s".formatted(id, String.join("; ", flaws)),
            "Alter the target, or drop it so that Baton creates it. Then run \"baton resync %s\"."
                .formatted(source.id())));
  }

  private void check(
      TargetSpec spec, Column column, ColumnEncodings encodings, List<String> flaws) {
    Field field = fields.get(column.name());
    String needed = TypeMapping.clickHouseType(column);
    if (field == null || field.computed()) {
      flaws.add("it has no stored column %s %s".formatted(column.name(), needed));
    } else if (encodings.kept(spec, column, column.name(), field.type()).isPresent()) {
      if (column.nullable() && !field.type().contains("Nullable(")) {
        flaws.add(
            "%s is %s, where %s is needed"
                .formatted(column.name(), field.type(), WiderType.nullable(field.type())));
      }
    } else if (!TypeMapping.holds(field.type(), column)) {
      flaws.add("%s is %s, where %s is needed".formatted(column.name(), field.type(), needed));
    }
  }

  private void checkOwn(String name, String type, List<String> flaws) {
    Field field = fields.get(name);
    if (field == null || field.computed() || !field.type().equals(type)) {
      flaws.add("it has no stored column %s %s".formatted(name, type));
    }
  }

  /** The engine's arguments, without the two strings of a replicated one. */
  List<String> engineColumns() {
    String rest = engineFull.substring(engine.length());
    return rest.startsWith("(")
        ? Expressions.split(rest.substring(1)).stream()
            .filter(argument -> !argument.startsWith("'"))
            .map(Expressions::unquote)
            .toList()
        : List.of();
  }
}
