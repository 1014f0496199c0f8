package dev.baton.node.pipeline.batch;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.codec.RowCursor;
import dev.baton.node.codec.RowCursor.Kind;
import dev.baton.node.codec.RowFilter;
import dev.baton.node.codec.RowImage;
import dev.baton.node.codec.SystemTime;
import dev.baton.node.codec.TableMap;
import dev.baton.node.config.Keep;
import dev.baton.node.config.Secret;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.source.Source;
import dev.baton.node.source.SourceLookup;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.source.TransactionId;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns each change of one table into the rows of its targets. */
final class TableWriter {
  private static final int ALIVE = 0;
  private static final int DELETED = 1;
  private static final int PLUS = 1;
  private static final int MINUS = -1;

  private final TableId table;
  private final Batcher batcher;
  private final SourcePosition since;
  private final boolean ignoreDelete;

  /** The table of current rows, which needs a key; the changelog; and the first of these. */
  private final @Nullable TargetEncoder current;

  private final @Nullable TargetEncoder changes;
  private final TargetEncoder primary;

  /** Which rows belong in the targets, if not all do; and the columns that tell. */
  private final @Nullable Predicate<RowImage> filter;

  private final int[] filtered;
  private final int[] sent;
  private final int[] identity;
  private long lastRow;

  /** {@code buffers} are those of all tables, by their streamed layouts. */
  TableWriter(
      TableState.Live entry, Catalog catalog, Batcher batcher, Map<Layout, TargetBuffer> buffers) {
    TableDefinition definition = entry.definition();
    Changelog changelog = entry.changelog();
    this.table = entry.id();
    this.batcher = batcher;
    this.since = batcher.positions().parse(entry.since());
    this.ignoreDelete = catalog.capture().keeps(table, Keep.DELETES);
    Mapping mapping = entry.layout().mapping();
    Secret salt = mapping.hashed().isEmpty() ? new Secret("") : batcher.source().hashSalt();
    Function<Layout, TargetEncoder> encoder =
        layout ->
            new TargetEncoder(
                definition,
                layout,
                catalog.dates(),
                salt,
                buffers.computeIfAbsent(
                    layout.streamed(),
                    it ->
                        new TargetBuffer(
                            entry.queue(),
                            it,
                            layout.equals(entry.written().get(0)),
                            batcher.pool())));
    this.current = entry.keyed() ? encoder.apply(entry.layout()) : null;
    this.changes = changelog == null ? null : encoder.apply(changelog.layout());

    Optional<RowFilter> rule =
        mapping
            .filter(definition)
            .map(it -> new RowFilter(it, mapping.collations(), lookup(batcher.source())::holds));
    Optional<SystemTime> versions = SystemTime.of(definition);
    this.filter =
        Stream.concat(
                versions.<Predicate<RowImage>>map(it -> it::isPresent).stream(),
                rule.<Predicate<RowImage>>map(it -> it::admits).stream())
            .reduce(Predicate::and)
            .orElse(null);
    this.filtered =
        IntStream.concat(
                versions.stream().mapToInt(SystemTime::index),
                rule.stream().flatMapToInt(it -> IntStream.of(it.indexes())))
            .toArray();
    this.primary = Objects.requireNonNull(current == null ? changes : current);
    List<String> names = definition.columns().stream().map(Column::name).toList();
    // A date's companion is no column of the source, and changes with its date.
    this.sent =
        (changelog == null ? entry.layout() : changelog.layout())
            .columns().stream().mapToInt(names::indexOf).filter(at -> at >= 0).toArray();
    this.identity =
        entry.layout().identity().stream().mapToInt(names::indexOf).filter(at -> at >= 0).toArray();
  }

  TableId table() {
    return table;
  }

  /** Why the table's definition must not decode that map's rows. */
  Optional<String> disagreement(TableMap map) {
    return primary.disagreement(map);
  }

  /**
   * Whether the transaction came before the table was looked up, and so is left to its snapshot.
   */
  boolean passesOver(TransactionId transaction) {
    return since.includes(transaction);
  }

  /** Where the stream stood, counted in rows, after its latest change. */
  long lastRow() {
    return lastRow;
  }

  void setLastRow(long row) {
    lastRow = row;
  }

  /**
   * Works out what it can of a change that is logged in part, and tells whether {@link #write} will
   * leave the targets right.
   */
  boolean complete(Kind logged, RowCursor row) {
    row.fill();
    if (isUpdate(logged) && !row.changed(sent) && !row.changed(filtered)) {
      return true;
    }
    if (!canFilter(logged, row)) {
      return false;
    }
    Kind kind = throughFilter(logged, row);
    if (kind == null) {
      return true;
    }
    return (kind == Kind.DELETE || row.after().has(sent))
        && (current == null || !vacatesKey(kind, row) || row.before().has(identity))
        && (changes == null || !logsOldRow(kind) || row.before().has(sent));
  }

  /** Of a change that is not {@code whole}, writes only the rows that are certain. */
  void write(Kind logged, RowCursor row, boolean whole) {
    Kind kind = whole || canFilter(logged, row) ? throughFilter(logged, row) : null;
    if (kind == null) {
      return;
    }
    boolean knowsNew = kind != Kind.DELETE && (whole || row.after().has(sent));
    if (current != null) {
      if (vacatesKey(kind, row) && (whole || row.before().has(identity))) {
        batcher.write(current, row.before(), DELETED);
      }
      if (knowsNew) {
        batcher.write(current, row.after(), ALIVE);
      }
    }
    // Half of an update would upset the sums for nothing.
    if (changes != null
        && (whole
            || ((knowsNew || kind == Kind.DELETE)
                && (kind == Kind.INSERT || row.before().has(sent))))) {
      if (logsOldRow(kind)) {
        batcher.write(changes, row.before(), MINUS);
      }
      if (knowsNew) {
        batcher.write(changes, row.after(), PLUS);
      }
    }
  }

  private boolean canFilter(Kind kind, RowCursor row) {
    return (kind == Kind.INSERT || row.before().has(filtered))
        && (kind == Kind.DELETE || row.after().has(filtered));
  }

  /** An update that crosses the filter is an insert or a delete. Null for a change outside it. */
  private @Nullable Kind throughFilter(Kind kind, RowCursor row) {
    if (filter == null) {
      return kind;
    }
    boolean was = kind != Kind.INSERT && filter.test(row.before());
    boolean is = kind != Kind.DELETE && filter.test(row.after());
    return was && is ? kind : was ? Kind.DELETE : is ? Kind.INSERT : null;
  }

  private static boolean isUpdate(Kind kind) {
    return kind == Kind.UPDATE || kind == Kind.PARTIAL_UPDATE;
  }

  /** The old row lives on under its old key unless it is deleted there, even in an archive. */
  private boolean vacatesKey(Kind kind, RowCursor row) {
    return kind == Kind.DELETE ? !ignoreDelete : kind != Kind.INSERT && row.changed(identity);
  }

  /** Without a key the changelog is the data, so that is where an archive keeps deleted rows. */
  private boolean logsOldRow(Kind kind) {
    return kind != Kind.INSERT && !(kind == Kind.DELETE && ignoreDelete && current == null);
  }

  private static SourceLookup lookup(Source source) {
    return source.lookup(source.empty());
  }
}
