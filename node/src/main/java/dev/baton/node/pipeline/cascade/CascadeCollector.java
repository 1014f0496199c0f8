package dev.baton.node.pipeline.cascade;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.codec.CanonicalText;
import dev.baton.node.codec.RowCursor;
import dev.baton.node.codec.SystemTime;
import dev.baton.node.codec.TableMap;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.mysql.DefinitionReader;
import dev.baton.node.mysql.ForeignKeyReader;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.schema.ForeignKey;
import dev.baton.node.schema.TableChange;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.source.TransactionId;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Queues the values of the parents' rows that one binlog connection deletes or changes. MySQL tells
 * only the present foreign keys, so they are read again after DDL. For one thread.
 */
public final class CascadeCollector implements RowsObserver {
  /** MySQL numbers a table afresh whenever it reopens it, so old numbers pile up. */
  private static final int MOST_MAPS = 20_000;

  /**
   * A table map, and once it is needed, how to read the values of each key that leads from its
   * table.
   */
  private static final class Parent {
    final byte[] body;
    @Nullable TableMap map;
    boolean versioned;
    @Nullable Map<ForeignKey, Optional<CanonicalText>> texts;

    Parent(byte[] body) {
      this.body = body;
    }
  }

  private final CascadeQueue queue;
  private final MySqlServer server;
  private final Supplier<Catalog> catalog;
  private final Cache<Long, Parent> parents =
      CacheBuilder.newBuilder().maximumSize(MOST_MAPS).build();
  private ForeignKeyReader.@Nullable Found found;
  private ForeignKeys keys = ForeignKeys.NONE;
  private @Nullable CaptureConfig capture;

  public CascadeCollector(CascadeQueue queue, MySqlServer server, Supplier<Catalog> catalog) {
    this.queue = queue;
    this.server = server;
    this.catalog = catalog;
  }

  @Override
  public void tableMap(byte[] body) {
    if (found == null || !found.keys().isEmpty()) {
      Parent known = parents.getIfPresent(TableMap.tableNumber(body));
      if (known == null || !Arrays.equals(known.body, body)) {
        parents.put(TableMap.tableNumber(body), new Parent(body));
      }
    }
  }

  @Override
  public void rows(RowCursor.Kind kind, byte[] body, TransactionId transaction) {
    boolean inserts = kind == RowCursor.Kind.INSERT;
    Parent parent =
        (inserts && found == null && queue.isSettled()) || refresh().isEmpty()
            ? null
            : parents.getIfPresent(TableMap.tableNumber(body));
    if (parent == null) {
      return;
    }
    TableMap map = mapOf(parent);
    // A row that is written again hides the one that a cascade removed, and so the way to its
    // children.
    if (keys.from(map.table()).isEmpty() || (inserts && !queue.isUnsettled(map.table()))) {
      return;
    }
    textsOf(parent, map)
        .forEach(
            (key, text) -> {
              for (RowCursor.Kind effect : effects(kind, parent)) {
                if ((effect == RowCursor.Kind.DELETE || inserts ? key.onDelete() : key.onUpdate())
                        != ForeignKey.Action.NONE
                    && !(text.isPresent() && collect(key, text.get(), map, kind, effect, body))) {
                  queue.addUnknown(keys.withDescendants(key.child()));
                }
              }
            });
  }

  /** A system-versioned table logs a delete as an update. */
  private static List<RowCursor.Kind> effects(RowCursor.Kind logged, Parent parent) {
    return parent.versioned && logged == RowCursor.Kind.UPDATE
        ? List.of(logged, RowCursor.Kind.DELETE)
        : List.of(logged);
  }

  @Override
  public void oversize(byte[] body, TransactionId transaction) {
    Parent parent = refresh().isEmpty() ? null : parents.getIfPresent(TableMap.tableNumber(body));
    if (parent != null) {
      queue.addUnknown(keys.descendants(mapOf(parent).table()));
    }
  }

  @Override
  public void ddl(List<TableChange> changes, TransactionId transaction) {
    parents.invalidateAll();
    // If the keys were read after this statement, the rows before it were judged by the wrong ones.
    boolean late = found != null && found.executed().includes(transaction);
    ForeignKeys known = queue.keys();
    for (TableChange change : changes) {
      // What is queued goes by the names and the keys of before.
      if (change instanceof TableChange.Rename rename) {
        if (known.children().contains(rename.from())
            || (late && known.children().contains(rename.to()))) {
          queue.addUnknown(known.withDescendants(rename.to()));
        }
        if (late || known.children().contains(rename.from())) {
          queue.addUnknown(
              Sets.union(known.descendants(rename.from()), known.descendants(rename.to())));
        }
      } else if (change instanceof TableChange.Alter alter
          && alter.clauses().mayDropForeignKey()
          && (late || known.children().contains(alter.table()))) {
        queue.addUnknown(known.withDescendants(alter.table()));
      } else if (change instanceof TableChange.Drop drop) {
        queue.addUnknown(known.descendants(drop.table()));
      }
    }
    found = late ? found : null;
  }

  /** False if the event doesn't tell the values. */
  private boolean collect(
      ForeignKey key,
      CanonicalText text,
      TableMap map,
      RowCursor.Kind logged,
      RowCursor.Kind kind,
      byte[] body) {
    RowCursor cursor = new RowCursor(map);
    cursor.open(logged, body);
    try {
      while (cursor.next()) {
        if (kind == RowCursor.Kind.INSERT) {
          if (cursor.after().has(text.indexes())) {
            text.of(cursor.after()).ifPresent(value -> queue.add(key, value));
          }
        } else if (kind == RowCursor.Kind.DELETE || cursor.changed(text.indexes())) {
          if (!cursor.before().has(text.indexes())) {
            return false;
          }
          text.of(cursor.before()).ifPresent(value -> queue.fired(key, value));
          if (kind != RowCursor.Kind.DELETE) {
            cursor.fill();
            text.of(cursor.after()).ifPresent(value -> queue.fired(key, value));
          }
        }
      }
      return true;
    } catch (ProblemException e) {
      if (e.problem().scope() != Problem.Scope.TABLE) {
        throw e;
      }
      return false;
    }
  }

  @SuppressWarnings("ReferenceEquality") // Asked for each event.
  private ForeignKeys refresh() {
    CaptureConfig now = catalog.get().capture();
    if (found == null || now != capture) {
      found = found == null ? ForeignKeyReader.read(server) : found;
      capture = now;
      keys = new ForeignKeys(found.keys(), now::captures);

      queue.setKeys(keys);
      parents.asMap().values().forEach(parent -> parent.texts = null);
    }
    return keys;
  }

  private static TableMap mapOf(Parent parent) {
    if (parent.map == null) {
      parent.map = TableMap.parse(parent.body);
    }
    return parent.map;
  }

  private Map<ForeignKey, Optional<CanonicalText>> textsOf(Parent parent, TableMap map) {
    if (parent.texts == null) {
      Catalog now = catalog.get();
      Optional<TableDefinition> table =
          now.tables().get(map.table()) instanceof TableState.Live live
              ? Optional.of(live.definition())
              : Optional.ofNullable(
                  server
                      .ask(
                          Duration.ofSeconds(30),
                          connection -> DefinitionReader.read(connection, Set.of(map.table())))
                      .get(map.table()));
      parent.versioned = table.flatMap(SystemTime::of).isPresent();
      parent.texts =
          Maps.toMap(
              keys.from(map.table()),
              key ->
                  table.flatMap(it -> CanonicalText.of(it, key.parentColumns(), map, now.dates())));
    }
    return parent.texts;
  }
}
