package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Deduplication;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.codec.Encoding;
import dev.baton.node.targets.EncodedColumn;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The statements with which an operator makes an existing table usable as a target, and loses none
 * of its rows.
 *
 * @param previousWriter if there is one, the table may be taken over without a snapshot, so that it
 *     must tell if it needs one
 */
record TargetFix(
    ServerGroup group,
    ExistingTarget table,
    ColumnEncodings encodings,
    TargetSpec spec,
    PreviousWriter previousWriter) {
  /** In the comment of a column whose old rows lack their values. */
  static final String UNFILLED = "[baton:unfilled]";

  private static final String THEN =
      " If Baton has halted the table, then run \"baton resync %s\".";

  /** {@code engineFits} if its columns and keys alone are at fault. */
  FixableProblem of(Problem problem, boolean engineFits) {
    if (!table.engine().endsWith("MergeTree")
        || (spec.kind() == TargetSpec.Kind.CHANGES && !engineFits)
        // A snapshot removes nothing from an archive, which would hold its rows under both keys.
        || (spec.keepsRows() && !encodings.unkeptKeys(table, spec).isEmpty())) {
      return aside(problem);
    }
    Layout standard = spec.standard(Marker.NONE);
    List<String> own = table.ownNames(spec, standard);
    if (engineFits && Collections.disjoint(own, spec.names())) {
      ColumnDiff change =
          new ColumnDiff(table, own, encodings, spec, ColumnLineage.UNKNOWN, "", Map.of());
      InPlaceAlter inPlace = new InPlaceAlter(change);
      if (inPlace.isPossible()) {
        return markUnfilled(
            change,
            false,
            fixable(problem, "Alter it.", inPlace.statements().stream().map(this::alter).toList()));
      }
    }
    return spec.kind() == TargetSpec.Kind.ROWS ? rebuilt(problem, own) : aside(problem);
  }

  /** Frees the name, so that Baton makes the table and copies into it. */
  FixableProblem aside(Problem problem) {
    return fixable(
        problem,
        "Move it aside, and Baton makes its own." + onEachReplica("it"),
        List.of(
            "RENAME TABLE %s TO %s%s"
                .formatted(Sql.name(table.id()), Sql.name(before()), onCluster())));
  }

  /** Only an exchange leaves the views on the table working. */
  private FixableProblem rebuilt(Problem problem, List<String> had) {
    String version = usable(had.get(0), "UInt64");
    String flag = usable(had.get(1), "UInt8");
    boolean flagged =
        table.engine().endsWith("ReplacingMergeTree") && table.engineColumns().contains(flag);
    String sign = table.stores(flag) ? null : sign().orElse(null);
    Map<String, String> added = new LinkedHashMap<>();
    ExistingTarget whole = table;
    if (!table.stores(version)) {
      added.put(version, "toUInt64(0)");
      whole = whole.withColumn(version, "UInt64");
    }
    if (!table.stores(flag)) {
      added.put(flag, sign != null ? Sql.name(sign) + " < 0" : "toUInt8(0)");
      whole = whole.withColumn(flag, "UInt8");
    }
    ColumnDiff change =
        new ColumnDiff(
            whole, List.of(version, flag), encodings, spec, ColumnLineage.UNKNOWN, "", Map.of());
    Rebuild rebuild = new Rebuild(change);
    CreateStatement createStatement = rebuild.createStatement();
    if (sign != null) {
      // Queries that look at it go on working.
      createStatement = createStatement.withColumn(sign, "Int8 DEFAULT 1 - 2 * " + Sql.name(flag));
    }
    if (Deduplication.REPLICATED.isOffIn(createStatement.clause(CreateStatement.SETTINGS))) {
      createStatement = createStatement.withSetting("replicated_deduplication_window = 10000");
    }
    StringBuilder from = new StringBuilder("(SELECT *");
    added.forEach(
        (name, value) -> from.append(", ").append(value).append(" AS ").append(Sql.name(name)));
    from.append(" FROM ")
        .append(Sql.name(table.id()))
        .append(table.engine().matches(".*(Replacing|Collapsing).*") ? " FINAL)" : ")");
    String engine =
        group.ddl().engine(group.active(), spec.kind().engine, before(), List.of(version, flag));
    String next = Sql.name(before());
    return markUnfilled(
        change,
        !flagged && sign == null,
        fixable(
            problem,
            "Build it again while nothing writes to it; the old table stays as %s.%s"
                .formatted(before(), onEachReplica("all but the INSERT")),
            List.of(
                "CREATE TABLE "
                    + next
                    + onCluster()
                    + " "
                    + createStatement.definition(List.of(), engine),
                "INSERT INTO "
                    + next
                    + " "
                    + rebuild.fill(true, from.toString())
                    + " SETTINGS max_partitions_per_insert_block = 0",
                "EXCHANGE TABLES " + next + " AND " + Sql.name(table.id()) + onCluster())));
  }

  /** The column that an older table of the connector has in place of a delete column: -1 or 1. */
  private Optional<String> sign() {
    List<String> stored =
        previousWriter.signColumns().stream()
            .filter(name -> spec.free(name).equals(name) && table.stores(name))
            .filter(
                name -> Objects.requireNonNull(table.fields().get(name)).type().matches("Int\\d+"))
            .toList();
    return stored.size() == 1 ? Optional.of(stored.get(0)) : Optional.empty();
  }

  /**
   * Marks the columns that only a snapshot can fill. A sorting key without MySQL's has lost whole
   * rows.
   *
   * @param revives whether deleted rows can't be told from the others
   */
  private FixableProblem markUnfilled(ColumnDiff change, boolean revives, FixableProblem fixable) {
    List<String> unkept = encodings.unkeptKeys(table, spec);
    List<String> sorted =
        Expressions.split(table.sortingKey()).stream().map(Expressions::unquote).toList();
    List<String> clauses =
        change.mappings.stream()
            .filter(
                mapping ->
                    mapping.from() == null
                        || !mapping.safe()
                        || unkept.contains(mapping.name())
                        || (spec.key().contains(mapping.name())
                            && (revives || !sorted.contains(mapping.name()))))
            .map(
                mapping ->
                    "COMMENT COLUMN %s %s"
                        .formatted(
                            Sql.name(mapping.name()), Sql.text(comment(change, mapping.name()))))
            .toList();
    if (previousWriter.equals(PreviousWriter.NONE) || clauses.isEmpty()) {
      return fixable;
    }
    boolean computed =
        spec.names().stream()
            .anyMatch(name -> table.fields().containsKey(name) && !table.stores(name));
    Problem problem = fixable.problem();
    String fix =
        problem.fix()
            + " An import copies it again."
            + (computed
                ? " A computed column needs none of this if it is in column.exclude.list."
                : "");
    return new FixableProblem(
        new Problem(problem.code(), problem.table(), problem.message(), fix),
        Stream.concat(fixable.statements().stream(), Stream.of(alter(clauses))).toList());
  }

  private String comment(ColumnDiff change, String column) {
    String old = encodings.comments().getOrDefault(column, "");
    EncodedColumn kept = change.encoded.get(column);
    return (kept == null ? Encoding.PLAIN : kept.encoding()).tag(old) + " " + UNFILLED;
  }

  private String alter(List<String> clauses) {
    return "ALTER TABLE " + Sql.name(table.id()) + " " + String.join(", ", clauses);
  }

  /** That name, or one with more underscores if it is the source's or has another type. */
  private String usable(String name, String type) {
    ExistingTarget.Field field = table.fields().get(name);
    boolean fits = field == null || (!field.computed() && field.type().equals(type));
    return fits && !spec.names().contains(name) ? name : usable("_" + name, type);
  }

  private TableId before() {
    return new TableId(table.id().database(), table.id().table() + "__before");
  }

  private String onCluster() {
    return group.ddl().onCluster(group.active(), table.id().database());
  }

  private String onEachReplica(String what) {
    return group.ddl().recipients(group.healthy(), table.id().database()).size() > 1
        ? " Run " + what + " on every replica."
        : "";
  }

  private FixableProblem fixable(Problem problem, String fix, List<String> statements) {
    return new FixableProblem(
        new Problem(
            problem.code(),
            problem.table(),
            problem.message(),
            fix + THEN.formatted(spec.source().id())),
        statements);
  }
}
