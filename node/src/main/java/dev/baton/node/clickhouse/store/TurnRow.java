package dev.baton.node.clickhouse.store;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Maps;
import dev.baton.coordinator.election.ElectionRow;
import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Peers;
import dev.baton.node.catalog.Turns;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.config.StreamName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * The row {@code NAME/sources}, by which the sources of a cluster take turns. Its revision is the
 * turn. A turn is over once its source has made an amendment, or has another epoch, so nothing is
 * ever released and no clock is asked. A node's sources share one.
 */
public final class TurnRow {
  /**
   * @param sources all that have taken a turn, and are still configured
   * @param holder the last to take one, with the epoch and the catalog id that it had then
   */
  record Stored(
      @JsonProperty("sources") List<String> sources,
      @JsonProperty("holder") String holder,
      @JsonProperty("epoch") long epoch,
      @JsonProperty("rules") String catalogId) {
    static final Stored NONE = new Stored(List.of(), "", 0, "");

    boolean isHeldAt(String source, long epochNow, String catalogIdNow) {
      return holder.equals(source) && epoch == epochNow && catalogId.equals(catalogIdNow);
    }
  }

  /** {@code peers} has the turn before {@code revision} while that is not over. */
  private record Seen(long revision, Stored stored, Peers peers) {}

  private final String cluster;
  private final KeeperMapRow row;
  private final Function<StreamName, SchemaHistory> newHistory;
  private final Map<String, SchemaHistory> histories = new HashMap<>();
  private volatile Seen seen = new Seen(0, Stored.NONE, Peers.NONE);

  public TurnRow(
      String cluster,
      ServerGroup group,
      TableId ledger,
      Function<StreamName, SchemaHistory> newHistory) {
    this.cluster = cluster;
    this.row = new KeeperMapRow(cluster + "/sources", group, ledger);
    this.newHistory = newHistory;
  }

  public Turns of(String source, int sourceCount) {
    return new Turns() {
      @Override
      public Peers latest() {
        return seen.peers().seenBy(source);
      }

      @Override
      public Peers read() {
        refresh();
        return latest();
      }

      @Override
      public Optional<Catalog> unnamed() {
        return row
            .select(
                "SELECT rules FROM %s WHERE name = %s"
                    .formatted(Sql.name(row.table()), Sql.text(cluster)))
            .stream()
            .map(ledger -> new CatalogId(ledger.get(0)))
            .filter(id -> !id.equals(CatalogId.NONE))
            .findFirst()
            .map(id -> newHistory.apply(new StreamName(cluster, "")).load(id));
      }

      @Override
      public boolean isOwed(Ledger ledger) {
        return seen.stored()
            .isHeldAt(source, ledger.epoch().value(), ledger.committed().catalogId().id());
      }

      @Override
      public void take(Peers planned, Ledger ledger) {
        Seen last = seen;
        Set<String> sources = new TreeSet<>(last.stored().sources());
        sources.add(source);
        Stored next =
            new Stored(
                List.copyOf(sources),
                source,
                ledger.epoch().value(),
                ledger.committed().catalogId().id());
        boolean own = last.stored().equals(next) && last.revision() == planned.turn() + 1;
        if (!own && (last.revision() != planned.turn() || !write(last.revision(), next))) {
          throw new Missed(sourceCount);
        }
      }
    };
  }

  /** Whether some source has a plan or a turn under way, whose end the others may wait for. */
  public boolean isBusy() {
    Seen last = seen;
    return last.peers().turn() != last.revision() || last.peers().hasPlans();
  }

  /** Reads the row, and the sources' catalogs if a plan may have come or gone. */
  public synchronized void refresh() {
    ElectionRow.Value value = row.read();
    if (value.revision() != seen.revision() || isBusy()) {
      load(value);
    }
  }

  /** The catalogs as they are now, with all that takes no turn, such as the end of a snapshot. */
  public synchronized Peers readAll(String source) {
    load(row.read());
    return seen.peers().seenBy(source);
  }

  /** Has the others no longer wait for the sources that are not among these. */
  public void keepOnly(List<String> configured) {
    Seen last = seen;
    Stored stored = last.stored();
    boolean heldByOne =
        last.peers().turn() != last.revision() && configured.contains(stored.holder());
    if (!configured.containsAll(stored.sources()) && !heldByOne) {
      boolean unused =
          write(
              last.revision(),
              new Stored(
                  stored.sources().stream().filter(configured::contains).toList(), "", 0, ""));
    }
  }

  private boolean write(long revision, Stored next) {
    String text = Json.write(next);
    ElectionRow.Value found = row.swap(revision, text);
    return found.revision() == revision + 1 && found.text().equals(text);
  }

  private void load(ElectionRow.Value value) {
    Stored stored = value.revision() == 0 ? Stored.NONE : Json.read(value.text(), Stored.class);
    Map<String, StreamName> streams =
        Maps.uniqueIndex(
            stored.sources().stream().map(it -> new StreamName(cluster, it)).toList(),
            StreamName::toString);
    histories.keySet().retainAll(stored.sources());
    Map<String, Catalog> catalogs = new HashMap<>();
    boolean held = false;
    for (List<String> ledger :
        streams.isEmpty()
            ? List.<List<String>>of()
            : row.select(
                "SELECT name, epoch, rules FROM %s WHERE name IN (%s)"
                    .formatted(Sql.name(row.table()), Sql.texts(streams.keySet())))) {
      StreamName stream = Objects.requireNonNull(streams.get(ledger.get(0)));
      CatalogId catalogId = new CatalogId(ledger.get(2));
      held |= stored.isHeldAt(stream.source(), Long.parseLong(ledger.get(1)), catalogId.id());
      if (!catalogId.equals(CatalogId.NONE)) {
        catalogs.put(
            stream.source(),
            histories
                .computeIfAbsent(stream.source(), unused -> newHistory.apply(stream))
                .load(catalogId));
      }
    }
    seen =
        new Seen(
            value.revision(), stored, new Peers("", value.revision() - (held ? 1 : 0), catalogs));
  }
}
