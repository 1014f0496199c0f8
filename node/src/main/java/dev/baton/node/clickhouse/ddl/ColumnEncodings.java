package dev.baton.node.clickhouse.ddl;

import dev.baton.node.clickhouse.Sql;
import dev.baton.node.codec.CheckedCast;
import dev.baton.node.codec.Encoding;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.Origin;
import dev.baton.node.targets.EncodedColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The encodings of one target's columns. Each is declared in its column's comment, where it follows
 * renames and rebuilds, outlives the catalog, and can be seen and set by a person.
 *
 * @param byColumn under the target's present names
 * @param comments as the target has them
 */
record ColumnEncodings(Map<String, Encoding> byColumn, Map<String, String> comments) {
  static final ColumnEncodings NONE = new ColumnEncodings(Map.of(), Map.of());

  /** Those that a table declares, and for its other columns those that it was last written with. */
  static ColumnEncodings of(ExistingTarget table, Map<String, EncodedColumn> known) {
    Map<String, Encoding> all = new TreeMap<>();
    known.forEach((name, kept) -> all.put(name, kept.encoding()));
    // One that no comment declares follows from the type or from a rule.
    all.values().removeIf(Encoding.CHECKED::equals);
    Map<String, String> comments = table.comments();
    comments.forEach(
        (name, comment) -> Encoding.taggedIn(comment).ifPresent(it -> all.put(name, it)));
    return new ColumnEncodings(all, comments);
  }

  /**
   * Of a table that the stream has not been writing. One that Baton once wrote declares them all.
   */
  static ColumnEncodings adopting(
      ExistingTarget table, TargetSpec spec, PreviousWriter previousWriter) {
    ColumnEncodings declared = of(table, Map.of());
    Map<String, Encoding> all = new TreeMap<>(declared.byColumn);
    if (!table.marker().exists()
        && spec.kind() == TargetSpec.Kind.ROWS
        && table.engine().endsWith("MergeTree")) {
      Map<String, String> types = new HashMap<>();
      table.fields().forEach((name, field) -> types.put(name, field.type()));
      types.keySet().removeIf(name -> all.containsKey(name) || !table.stores(name));
      all.putAll(previousWriter.encodings(spec, types));
      // Another program may have wrapped or rounded the values that a narrow type lacks room for.
      for (Column column :
          previousWriter.equals(PreviousWriter.NONE) ? spec.columns() : List.<Column>of()) {
        String type = types.get(column.name());
        if (type != null && Encoding.CHECKED.fits(column, type) && !isImplied(spec, column, type)) {
          all.put(column.name(), Encoding.CHECKED);
        }
      }
    }
    return new ColumnEncodings(all, declared.comments);
  }

  /** The encoding by which the target's column {@code from} goes on holding a source's column. */
  Optional<EncodedColumn> kept(TargetSpec spec, Column column, String from, String type) {
    CheckedCast cast = new CheckedCast(column, type);
    boolean rows = spec.kind() == TargetSpec.Kind.ROWS;
    return Optional.ofNullable(byColumn.get(from))
        .filter(it -> it.fits(column, type))
        .or(
            () ->
                Optional.of(Encoding.CHECKED)
                    .filter(it -> isImplied(spec, column, type) && it.fits(column, type)))
        .filter(it -> rows || (it.equals(Encoding.CHECKED) && !cast.isJson()))
        .filter(
            it -> !((it.merges() || cast.merges()) && spec.source().key().contains(column.name())))
        .map(it -> new EncodedColumn(it, column, type));
  }

  /** Whether a type needs no declaration to be checked, since a person has surely chosen it. */
  private static boolean isImplied(TargetSpec spec, Column column, String type) {
    return spec.typeRule(column.name()).isPresent() || new CheckedCast(column, type).isChosen();
  }

  /** The key's columns that can't go on in the encoding which they are in. */
  List<String> unkeptKeys(ExistingTarget table, TargetSpec spec) {
    return recodedKeys(
        table, spec, ColumnLineage.UNKNOWN, name -> byColumn.getOrDefault(name, Encoding.PLAIN));
  }

  /**
   * The key's columns whose values would be written otherwise than {@code written} says they were.
   */
  List<String> recodedKeys(
      ExistingTarget table,
      TargetSpec spec,
      ColumnLineage lineage,
      Function<String, Encoding> written) {
    List<String> names = new ArrayList<>();
    for (Column column : spec.columns()) {
      String from =
          lineage.origin(column.name()) instanceof Origin.Kept same ? same.name() : column.name();
      ExistingTarget.Field field = table.fields().get(from);
      if (field != null && spec.key().contains(column.name())) {
        Encoding next =
            kept(spec, column, from, field.type())
                .map(EncodedColumn::encoding)
                .orElse(Encoding.PLAIN);
        if (!effect(written.apply(from)).equals(effect(next))) {
          names.add(column.name());
        }
      }
    }
    return names;
  }

  /** A check changes no value, and clamping only the remotest dates. */
  private static Encoding effect(Encoding encoding) {
    return encoding.equals(Encoding.CHECKED) || encoding.equals(Encoding.of(Encoding.Kind.CLAMPED))
        ? Encoding.PLAIN
        : encoding;
  }

  /** The clauses of an ALTER that declare those which the table doesn't yet. */
  List<String> declarations() {
    return byColumn.entrySet().stream()
        .filter(it -> Encoding.taggedIn(comment(it.getKey())).isEmpty())
        .map(
            it ->
                "COMMENT COLUMN %s %s"
                    .formatted(
                        Sql.name(it.getKey()), Sql.text(it.getValue().tag(comment(it.getKey())))))
        .toList();
  }

  /** A column's definition, from after its type, with its encoding declared. */
  String declaredIn(String tuning, String column) {
    Encoding encoding = byColumn.get(column);
    return encoding == null
        ? tuning
        : CreateStatement.commented(tuning, encoding.tag(comment(column)));
  }

  private String comment(String column) {
    return comments.getOrDefault(column, "");
  }
}
