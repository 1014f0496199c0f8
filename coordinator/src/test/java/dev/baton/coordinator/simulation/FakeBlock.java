package dev.baton.coordinator.simulation;

import dev.baton.coordinator.commit.Block;
import dev.baton.coordinator.commit.Ticket;
import dev.baton.coordinator.commit.Verdict;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Digest;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.table.TableId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A block as one feed made it, on its way to the target or the spool. */
final class FakeBlock implements Block {
  private record Upload(
      Replica via,
      CompletableFuture<Boolean> finished,
      CompletableFuture<Outcome<Verdict>> answer) {}

  private final Cluster cluster;
  private final World world;
  private final Host sender;
  private final Rows rows;
  private final Digest digest;
  private final long made;
  private final int patience;
  private final boolean large;
  private long stalledAt = Long.MAX_VALUE;
  private boolean refused;
  private @Nullable Upload ahead;

  FakeBlock(Cluster cluster, Host sender, Rows rows) {
    this.cluster = cluster;
    this.world = cluster.world();
    this.sender = sender;
    this.rows = rows;
    digest = rows.digest();
    made = world.now();
    patience = world.pick(List.of(100, 600, 3000));
    large = world.between(0, 2) > 0;
  }

  @Override
  public TableId table() {
    return rows.table();
  }

  @Override
  public Digest digest() {
    return digest;
  }

  @Override
  public void send(Replica via, Ticket ticket, Consumer<Outcome<Verdict>> answer) {
    stalledAt = Math.min(stalledAt, world.now() + patience);
    Upload upload = ahead;
    if (upload != null && upload.via().equals(via) && !upload.answer().isDone()) {
      world.note(Event.UPLOAD_FINISHED, rows);
      ahead = null;
    } else {
      cancelUpload();
      upload = upload(via, ticket);
    }
    upload.finished().complete(true);
    var unused =
        upload
            .answer()
            .thenAccept(
                outcome -> {
                  refused |=
                      outcome instanceof Outcome.Known<Verdict> known
                          && known.value() instanceof Verdict.Refused;
                  answer.accept(outcome);
                });
  }

  @Override
  public boolean uploadAhead(Replica via, Ticket ticket) {
    if (large) {
      ahead = upload(via, ticket);
      if (cluster.sabotage() == Sabotage.UPLOAD_NOT_HELD) {
        ahead.finished().complete(true);
      }
    }
    return large;
  }

  @Override
  public void cancelUpload() {
    if (ahead != null) {
      world.note(Event.UPLOAD_CANCELLED, rows);
      ahead.finished().complete(false);
      ahead = null;
    }
  }

  @Override
  public void spool(Replica via, Ticket ticket, Consumer<Outcome<Spooled>> answer) {
    cluster.checker().sent(rows, ticket);
    long asked = world.now();
    boolean stalled = isStalled();
    cluster
        .network()
        .<Spooled>send(
            via,
            rows,
            reply -> store(ticket, reply),
            outcome -> {
              if (outcome instanceof Outcome.Known<Spooled>) {
                boolean quick = world.now() - asked <= asked - made;
                if (refused || (stalled && quick)) {
                  Event cause = refused ? Event.SPOOLED_WHEN_REFUSED : Event.SPOOLED_WHEN_STALLED;
                  cluster.spoolChecker().mayBeSpooled(sender, table(), ticket.start(), cause);
                }
              }
              answer.accept(outcome);
            });
  }

  @Override
  public boolean isBehind() {
    return cluster.sabotage() != Sabotage.NEVER_BEHIND
        && cluster.source().terms(rows.catalogId()).backlogs().containsKey(table());
  }

  @Override
  public boolean isStalled() {
    return cluster.sabotage() != Sabotage.NEVER_STALLED && !refused && world.now() >= stalledAt;
  }

  private Upload upload(Replica via, Ticket ticket) {
    cluster.checker().sent(rows, ticket);
    Upload upload = new Upload(via, new CompletableFuture<>(), new CompletableFuture<>());
    cluster
        .target()
        .send(
            via,
            new FakeTarget.Insert(
                sender, rows, ticket.token(), () -> fenced(ticket), upload.finished()),
            upload.answer()::complete);
    return upload;
  }

  private boolean fenced(Ticket ticket) {
    Ledger now = cluster.ledger().current();
    boolean deposed = !now.epoch().equals(ticket.epoch());
    boolean committed = !now.committed().version().isBefore(ticket.end());
    return switch (cluster.sabotage()) {
      case NO_FENCE -> false;
      case NO_VERSION_FENCE -> deposed;
      default -> deposed || committed;
    };
  }

  /** The spool has no tokens, so no repeat waits for a quorum that fails, or is told of it. */
  private void store(Ticket ticket, Consumer<Spooled> reply) {
    if (world.suffers(Event.SPOOL_QUORUM_FAILED, 0.03, rows)) {
      return;
    }
    world.after(
        world.suffers(Event.SPOOL_SLOW, 0.05, rows) ? world.between(100, 1000) : 0,
        () -> {
          if (cluster.sabotage() != Sabotage.SPOOL_LOSES_BLOCKS || world.between(0, 19) > 0) {
            world.log(() -> "spooled " + rows);
            cluster.spool().store(new Spool.Entry(rows, ticket.token(), ticket.end()));
          }
          reply.accept(new Spooled(ticket.start(), 1, rows.rows().size(), 0));
        });
  }
}
