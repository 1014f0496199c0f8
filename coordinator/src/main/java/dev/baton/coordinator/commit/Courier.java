package dev.baton.coordinator.commit;

import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.io.Route;
import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Gets the blocks of recorded batches into ClickHouse: tables in parallel, and each table's blocks
 * in order. While one is inserted, the next is uploaded but for its end. Once one has gone to the
 * spool, its table's later ones follow it.
 */
final class Courier {
  /** Told on the loop. */
  interface Listener {
    void progressed();

    void fenced();
  }

  /** A batch's blocks that are yet to be delivered, and those that went to the spool. */
  private record Batch(
      Version start,
      Version end,
      boolean replayed,
      List<Block> blocks,
      Map<TableId, Spooled> spooled) {}

  private final String cluster;
  private final Epoch epoch;
  private final Route route;
  private final int maxInserts;
  private final Listener listener;

  /** Oldest first. */
  private final Deque<Batch> batches = new ArrayDeque<>();

  private final Map<TableId, Delivery> deliveries = new LinkedHashMap<>();

  /** For some of the tables with a delivery, the block after it. */
  private final Map<TableId, Block> uploads = new LinkedHashMap<>();

  /** The tables that have had a block spooled since the last amendment. */
  private final Set<TableId> behind;

  Courier(String cluster, Ledger ledger, Route route, int maxInserts, Listener listener) {
    this.cluster = cluster;
    this.epoch = ledger.epoch();
    this.route = route;
    this.maxInserts = maxInserts;
    this.listener = listener;
    this.behind = new HashSet<>(ledger.spooled().keySet());
  }

  /**
   * Takes on a batch that is known to be in the ledger; {@code replayed} if it was there before.
   */
  void deliver(Step.Batch batch, Version start, boolean replayed) {
    batches.add(
        new Batch(
            start,
            batch.end().version(),
            replayed,
            new ArrayList<>(batch.blocks()),
            new TreeMap<>()));
  }

  /** How many batches were taken on and not yet {@link #collect}ed. */
  int size() {
    return batches.size();
  }

  /** Whether all blocks of the oldest batch are delivered. */
  boolean canCollect() {
    return !batches.isEmpty() && batches.getFirst().blocks().isEmpty();
  }

  /** Whether all blocks are delivered. */
  boolean isDone() {
    return batches.stream().allMatch(batch -> batch.blocks().isEmpty());
  }

  /** Forgets that batch, and tells which of its blocks went to the spool. */
  Map<TableId, Spooled> collect() {
    return batches.removeFirst().spooled();
  }

  /** From an amendment on, the blocks themselves tell whose table is behind. */
  void amended() {
    behind.clear();
  }

  void tick() {
    for (Batch batch : batches) {
      for (Block block : batch.blocks()) {
        TableId table = block.table();
        if (!deliveries.containsKey(table) && (uploads.remove(table) != null || hasRoom())) {
          deliveries.put(table, delivery(block, batch));
        }
      }
    }
    deliveries.values().forEach(Delivery::tick);
    route.replicas().active().ifPresent(this::uploadAhead);
  }

  Optional<Problem> problem() {
    return deliveries.values().stream().flatMap(it -> it.problem().stream()).findFirst();
  }

  void abandon() {
    deliveries.values().forEach(Delivery::abandon);
    uploads.values().forEach(Block::cancelUpload);
  }

  private boolean hasRoom() {
    return deliveries.size() + uploads.size() < maxInserts;
  }

  private void uploadAhead(Replica via) {
    Map<TableId, Integer> places = new HashMap<>();
    for (Batch batch : batches) {
      for (Block block : batch.blocks()) {
        TableId table = block.table();
        if (places.merge(table, 1, Integer::sum) == 2
            && hasRoom()
            && !uploads.containsKey(table)
            && !isBehind(block)
            && block.uploadAhead(via, ticket(block, batch))) {
          uploads.put(table, block);
        }
      }
    }
  }

  private boolean isBehind(Block block) {
    return block.isBehind() || behind.contains(block.table());
  }

  private Ticket ticket(Block block, Batch batch) {
    return Ticket.of(cluster, block, batch.start(), batch.end(), epoch);
  }

  private Delivery delivery(Block block, Batch batch) {
    TableId table = block.table();
    return new Delivery(
        route,
        block,
        ticket(block, batch),
        batch.replayed(),
        isBehind(block),
        new Delivery.Listener() {
          @Override
          public void delivered(Optional<Spooled> spooled) {
            deliveries.remove(table);
            batch.blocks().remove(block);
            if (spooled.isPresent()) {
              batch.spooled().put(table, spooled.get());
              behind.add(table);
              Optional.ofNullable(uploads.remove(table)).ifPresent(Block::cancelUpload);
            }
            listener.progressed();
          }

          @Override
          public void fenced() {
            listener.fenced();
          }
        });
  }
}
