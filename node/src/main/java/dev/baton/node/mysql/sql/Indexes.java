package dev.baton.node.mysql.sql;

import dev.baton.node.schema.Column;
import dev.baton.node.schema.Index;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out a table's indexes after a statement, and which of them identifies its rows. */
public final class Indexes {
  private Indexes() {}

  /**
   * The primary key; else, of the unique indexes on NOT NULL columns, that with the fewest and
   * earliest columns, so that renaming an index changes nothing; else none.
   */
  public static List<String> key(List<Index> indexes, List<Column> columns) {
    List<String> primary = primary(indexes);
    if (!primary.isEmpty()) {
      return primary;
    }
    List<String> usable = columns.stream().filter(c -> !c.nullable()).map(Column::name).toList();
    return indexes.stream()
        .filter(Index::unique)
        .map(Index::columns)
        .filter(usable::containsAll)
        .min(
            Comparator.<List<String>>comparingInt(List::size)
                .thenComparing(
                    key -> key.stream().mapToInt(usable::indexOf).toArray(), Arrays::compare))
        .orElse(List.of());
  }

  static List<String> primary(List<Index> indexes) {
    return indexes.stream()
        .filter(index -> index.name().equals(Index.PRIMARY))
        .findFirst()
        .map(Index::columns)
        .orElse(List.of());
  }

  /**
   * Drops and renames old indexes, all at once, and then adds the new ones.
   *
   * @param successor the new name of an old index's column, unless it is gone
   * @param spelled a new column's name, in the case of its definition
   */
  static List<Index> after(
      List<Index> before,
      Clauses clauses,
      Function<String, Optional<String>> successor,
      UnaryOperator<String> spelled) {
    requireKnown(before, clauses);
    List<IndexSpec> all = new ArrayList<>();
    for (Index index : before) {
      String name = Columns.fold(index.name());
      List<String> parts =
          index.columns().stream()
              .flatMap(
                  part ->
                      part.equals(Index.EXPRESSION)
                          ? Stream.of(part)
                          : successor.apply(part).stream())
              .toList();
      boolean dropped =
          clauses.droppedIndexes.contains(name)
              || (index.unique() && clauses.droppedConstraints.contains(name));
      if (!dropped && !parts.isEmpty()) {
        all.add(
            new IndexSpec(
                clauses.renamedIndexes.getOrDefault(name, index.name()),
                index.unique() ? IndexSpec.Kind.UNIQUE : IndexSpec.Kind.PLAIN,
                parts));
      }
    }
    for (IndexSpec index : clauses.indexes) {
      List<String> parts =
          index.columns().stream()
              .map(part -> part.equals(Index.EXPRESSION) ? part : spelled.apply(part))
              .toList();
      // MariaDB looks for one without a name under that of its first column.
      String name = index.name().isEmpty() ? parts.get(0) : index.name();
      if (!index.optional()
          || Stream.concat(before.stream().map(Index::name), all.stream().map(IndexSpec::name))
              .noneMatch(name::equalsIgnoreCase)) {
        all.add(new IndexSpec(index.name(), index.kind(), parts));
      }
    }
    return named(all);
  }

  /**
   * MySQL drops a foreign key's own index once another serves it, and doesn't show which indexes
   * are such. So a name may be unknown here, which matters only if it could be a unique index's.
   */
  private static void requireKnown(List<Index> before, Clauses clauses) {
    List<String> known =
        Stream.concat(
                before.stream().map(index -> Columns.fold(index.name())),
                clauses.optionalIndexes.stream())
            .toList();
    if (!(known.containsAll(clauses.droppedIndexes)
            && known.containsAll(clauses.renamedIndexes.keySet()))
        && before.stream().anyMatch(it -> it.unique() && !it.name().equals(Index.PRIMARY))) {
      throw new Unreadable("it names an index that the table lacks");
    }
  }

  private static List<Index> named(List<IndexSpec> all) {
    Set<String> taken = new HashSet<>(Set.of(Columns.fold(Index.PRIMARY)));
    List<IndexSpec> needed =
        IntStream.range(0, all.size()).filter(i -> isNeeded(all, i)).mapToObj(all::get).toList();
    needed.forEach(index -> taken.add(Columns.fold(index.name())));
    List<Index> indexes = new ArrayList<>();
    for (IndexSpec index : needed) {
      String name = index.name();
      if (name.isEmpty()) {
        String stem =
            index.columns().contains(Index.EXPRESSION)
                ? "functional_index"
                : index.columns().get(0);
        name = stem;
        for (int number = 2; !taken.add(Columns.fold(name)); number++) {
          name = stem.substring(0, Math.min(stem.length(), 61)) + "_" + number;
        }
      }
      indexes.add(new Index(name, index.kind() == IndexSpec.Kind.UNIQUE, index.columns()));
    }
    return sorted(indexes);
  }

  /** Of two equal indexes for foreign keys, the later one stays. */
  private static boolean isNeeded(List<IndexSpec> all, int place) {
    List<String> parts = all.get(place).columns();
    return all.get(place).kind() != IndexSpec.Kind.IMPLIED
        || IntStream.range(0, all.size())
            .noneMatch(
                other ->
                    Collections.indexOfSubList(all.get(other).columns(), parts) == 0
                        && (all.get(other).kind() != IndexSpec.Kind.IMPLIED
                            || all.get(other).columns().size() > parts.size()
                            || other > place));
  }

  public static List<Index> sorted(Collection<Index> indexes) {
    return indexes.stream().sorted(Comparator.comparing(Index::name)).toList();
  }
}
