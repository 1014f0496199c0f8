package dev.baton.node.config;

import com.google.common.collect.Streams;
import dev.baton.coordinator.table.TableId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the exclude lists keep out: what they name, the working tables of online schema changes on
 * it, and all that has inherited an exclusion. Each change gives new settings.
 */
public record Exclusions(CaptureConfig capture) {
  /**
   * How gh-ost and pt-online-schema-change name a table's successor, and the table once it is
   * replaced.
   */
  private static final Pattern WORKING =
      Pattern.compile("_(.+?)(?:_\\d{14})?_(?:gho|new|del|old)", Pattern.DOTALL);

  /** So many inheritances of tables that are gone are kept. */
  private static final int MOST_GONE = 100;

  public boolean isEmpty() {
    return !hasTables() && !hasColumns();
  }

  /** The name by which the lists exclude a table. */
  public Optional<TableId> ofTable(TableId table) {
    if (!hasTables()) {
      return Optional.empty();
    }
    return namesOf(table).stream()
        .flatMap(
            name ->
                Stream.concat(
                    Stream.of(name),
                    inherited(InheritedExclusion.Kind.TABLE, name).map(InheritedExclusion::from)))
        .filter(
            name ->
                NamePatterns.anyMatches(capture.databaseExclude(), name.database())
                    || isListed(name))
        .findFirst();
  }

  /**
   * Whether a column is not to be sent: it is excluded, or it holds what a rule hashes elsewhere
   * and no rule hashes it here.
   */
  boolean keepsOut(TableId table, String column) {
    return origins(table, column)
        .anyMatch(
            it ->
                isExcluded(it) || (isHashed(it.from(), it.fromColumn()) && !hashes(table, column)));
  }

  /** Whether a rule hashes a column, by its name or by one that it had in this table. */
  public boolean hashes(TableId table, String column) {
    return capture.hashes()
        && (isHashed(table, column)
            || inherited(InheritedExclusion.Kind.COLUMN, table)
                .anyMatch(
                    it ->
                        it.column().equalsIgnoreCase(column)
                            && it.from().equals(table)
                            && isHashed(table, it.fromColumn())));
  }

  /** The name by which the list excludes a column, or a rule hashes it. */
  public Optional<InheritedExclusion> ofColumn(TableId table, String column) {
    return origins(table, column)
        .filter(it -> isExcluded(it) || isHashed(it.from(), it.fromColumn()))
        .findFirst();
  }

  /** The columns whose values a column may hold, itself included. */
  private Stream<InheritedExclusion> origins(TableId table, String column) {
    if (!hasColumns()) {
      return Stream.empty();
    }
    Function<TableId, InheritedExclusion> sameName =
        from ->
            new InheritedExclusion(
                InheritedExclusion.Kind.COLUMN, table, column, from, column, false);
    return namesOf(table).stream()
        .flatMap(
            name ->
                Streams.concat(
                    Stream.of(sameName.apply(name)),
                    inherited(InheritedExclusion.Kind.COLUMNS, name)
                        .map(InheritedExclusion::from)
                        .map(sameName),
                    inherited(InheritedExclusion.Kind.COLUMN, name)
                        .filter(it -> it.column().equalsIgnoreCase(column))));
  }

  /** Whether {@code table.exclude.list} itself names a table. */
  private boolean isListed(TableId table) {
    return NamePatterns.anyMatches(capture.tableExclude(), table.toString());
  }

  /** Whether it names a table, but not all of its database, which would include the name " ". */
  public boolean singlesOut(TableId table) {
    return isListed(table) && !isListed(new TableId(table.database(), " "));
  }

  /** What a table inherits if all of another is excluded. */
  public Optional<InheritedExclusion> wholeFrom(TableId from, TableId table) {
    return ofTable(from)
        .map(origin -> InheritedExclusion.ofTable(InheritedExclusion.Kind.TABLE, table, origin));
  }

  /** What a column inherits from another. */
  public Optional<InheritedExclusion> columnFrom(
      TableId from, String fromColumn, TableId table, String column) {
    return ofColumn(from, fromColumn).map(it -> it.at(table, column));
  }

  /** What a table inherits from another whose columns are not known. */
  public List<InheritedExclusion> columnsFrom(TableId from, TableId table) {
    List<InheritedExclusion> all = new ArrayList<>();
    for (TableId name : namesOf(from)) {
      if (NamePatterns.anyMayMatch(capture.columnExclude(), name + ".")
          || !capture.hashed(name).isEmpty()) {
        all.add(InheritedExclusion.ofTable(InheritedExclusion.Kind.COLUMNS, table, name));
      }
      Stream.concat(
              inherited(InheritedExclusion.Kind.COLUMNS, name),
              inherited(InheritedExclusion.Kind.COLUMN, name))
          .forEach(it -> all.add(it.at(table, it.column())));
    }
    return all;
  }

  /** With those of these that exclude more, or renew one whose table was gone. */
  public CaptureConfig plus(Collection<InheritedExclusion> more) {
    Set<InheritedExclusion> all = new LinkedHashSet<>(capture.inherited());
    for (InheritedExclusion next : more) {
      boolean needless =
          switch (next.kind()) {
            case TABLE -> ofTable(next.table()).isPresent();
            case COLUMNS -> next.table().equals(next.from());
            case COLUMN -> ofColumn(next.table(), next.column()).isPresent();
          };
      if (all.remove(next.asGone()) || !needless) {
        all.add(next);
      }
    }
    return capture.inheriting(List.copyOf(all));
  }

  /** Once these tables have been dropped or renamed. */
  public CaptureConfig without(Predicate<TableId> gone) {
    List<InheritedExclusion> all =
        new ArrayList<>(
            capture.inherited().stream()
                .map(it -> gone.test(it.table()) ? it.asGone() : it)
                .distinct()
                .toList());
    List<InheritedExclusion> old = all.stream().filter(InheritedExclusion::gone).toList();
    all.removeAll(old.subList(0, Math.max(0, old.size() - MOST_GONE)));
    return capture.inheriting(all);
  }

  /** Once a table that is not excluded has taken this name. */
  public CaptureConfig lifted(TableId table) {
    return capture.inheriting(
        capture.inherited().stream()
            .filter(it -> it.kind() != InheritedExclusion.Kind.TABLE || !it.table().equals(table))
            .toList());
  }

  private boolean isExcluded(InheritedExclusion column) {
    return NamePatterns.anyMatches(
        capture.columnExclude(), column.from() + "." + column.fromColumn());
  }

  private boolean isHashed(TableId table, String column) {
    return capture.hashed(table).contains(column.toLowerCase(Locale.ROOT));
  }

  private boolean hasColumns() {
    return !capture.columnExclude().isEmpty() || capture.hashes();
  }

  private boolean hasTables() {
    return !capture.databaseExclude().isEmpty() || !capture.tableExclude().isEmpty();
  }

  private Stream<InheritedExclusion> inherited(InheritedExclusion.Kind kind, TableId table) {
    return capture.inherited().stream().filter(it -> it.kind() == kind && it.table().equals(table));
  }

  /**
   * A table, and those whose working table it may be. A tool adds underscores while a name is
   * taken.
   */
  static List<TableId> namesOf(TableId table) {
    List<TableId> names = new ArrayList<>(List.of(table));
    for (Matcher name = WORKING.matcher(table.table());
        name.matches();
        name.region(name.regionStart() + 1, name.regionEnd())) {
      names.add(new TableId(table.database(), name.group(1)));
    }
    return names;
  }
}
