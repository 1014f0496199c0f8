package dev.baton.node.mysql.binlog;

import dev.baton.coordinator.ledger.Fingerprint;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.mysql.Gtid;
import dev.baton.node.mysql.GtidSet;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.ServerState;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Reads the fingerprints of past transactions from a server's binlog. A GTID names a transaction
 * only while the source keeps its past: after a crash, a reset or a restore, it uses GTIDs again.
 */
public final class Fingerprints {
  private static final long POLL_NANOS = Duration.ofMillis(100).toNanos();
  private static final long SILENT_NANOS = Duration.ofSeconds(2).toNanos();

  /** Judges a transaction by its GTID event. It may read on. */
  private interface Visitor {
    void visit(Gtid gtid, BinlogEvent first, Events rest) throws InterruptedException;
  }

  private Fingerprints() {}

  /**
   * Throws if the server has another transaction under the GTID of one of a position's
   * fingerprints. Nothing can be told of one that it has purged, or that its {@code gtid_mode}
   * won't let it send.
   */
  public static void require(MySqlSource.Choice source, Position position, BufferSettings limits)
      throws InterruptedException {
    Map<Gtid, Long> expected = new LinkedHashMap<>();
    position
        .fingerprints()
        .forEach(it -> expected.put(Gtid.parse(it.transaction()), it.commitMicros()));
    visit(
        source,
        expected.keySet(),
        limits,
        (gtid, event, rest) -> {
          long applied = Objects.requireNonNull(expected.get(gtid));
          long found = event.originalCommitMicros();
          if (found != applied && found != 0 && !isViewChange(rest)) {
            throw MySqlSource.lacking(
                "MySQL at %s has another transaction as %s than Baton has applied: one of %s, not of %s"
                    .formatted(source.server().address(), gtid, time(found), time(applied)));
          }
        });
  }

  /**
   * Those of a position that no stream has led to, as far as the binlog has them. The latest is
   * last.
   */
  public static List<Fingerprint> read(
      MySqlSource.Choice source, Position position, BufferSettings limits)
      throws InterruptedException {
    List<Fingerprint> found = new ArrayList<>();
    visit(
        source,
        GtidSet.parse(position.complete()).lasts(),
        limits,
        (gtid, event, rest) -> {
          if (event.originalCommitMicros() != 0) {
            found.add(
                new Fingerprint(gtid.origin(), gtid.toString(), event.originalCommitMicros()));
          }
        });
    found.sort(Comparator.comparingLong(Fingerprint::commitMicros));
    return found;
  }

  /**
   * Each has its own connection, so that MySQL searches just the files that hold them, all at once.
   */
  private static void visit(
      MySqlSource.Choice source, Collection<Gtid> wanted, BufferSettings limits, Visitor visitor)
      throws InterruptedException {
    ServerState state = source.state();
    Map<Gtid, BinlogReader> readers = new LinkedHashMap<>();
    try {
      for (Gtid gtid : wanted) {
        if (state.executed().includes(gtid)
            && !state.purged().includes(gtid)
            && readers.size() < Position.MAX_FINGERPRINTS) {
          readers.put(
              gtid,
              BinlogReader.start(
                  source.server(), state.executed(), GtidSet.of(gtid), limits, () -> {}));
        }
      }
      for (Map.Entry<Gtid, BinlogReader> reader : readers.entrySet()) {
        Events events = new Events(reader.getValue());
        Gtid gtid = reader.getKey();
        BinlogEvent first;
        try {
          first = firstOf(gtid, events).orElse(null);
        } catch (BinlogReader.WrongMode hidden) {
          continue;
        }
        if (first != null) {
          visitor.visit(gtid, first, events);
        } else if (gtid.isOffset()) {
          throw MySqlSource.lacking(
              "MySQL at %s has no transaction at %s, where Baton has applied one"
                  .formatted(source.server().address(), gtid));
        }
      }
    } catch (ProblemException e) {
      if (e.problem().code() != Code.BINLOG_PURGED) {
        throw e;
      }
      // The stream has lost nothing by that, and the next answer lists it as purged.
      throw new ProblemException(
          Problem.of(
              Code.SOURCE_UNREACHABLE,
              "MySQL at %s purged a binlog file just as Baton asked for it"
                  .formatted(source.server().address()),
              "Baton keeps trying."),
          e);
    } finally {
      readers.values().forEach(BinlogReader::close);
    }
  }

  /** Empty if another comes first. At an offset of another binlog, there may be no event at all. */
  private static Optional<BinlogEvent> firstOf(Gtid gtid, Events events)
      throws InterruptedException {
    try {
      return events
          .next()
          .filter(it -> it.isGtid() && it.gtid().toString().equals(gtid.toString()));
    } catch (ProblemException e) {
      if (gtid.isOffset()
          && e.problem().code() == Code.UNSUPPORTED_EVENT
          && !(e instanceof BinlogReader.WrongMode)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Each member of a replication group logs such a transaction by itself, with its own time. */
  private static boolean isViewChange(Events transaction) throws InterruptedException {
    return transaction
            .next()
            .filter(it -> it.type() == BinlogEvent.QUERY && it.query().sql().equals("BEGIN"))
            .isPresent()
        && transaction.next().filter(it -> it.type() == BinlogEvent.VIEW_CHANGE).isPresent();
  }

  private static Instant time(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  /** One connection's events, one by one. */
  private static final class Events {
    private final BinlogReader reader;
    private final Deque<BinlogEvent> read = new ArrayDeque<>();

    Events(BinlogReader reader) {
      this.reader = reader;
    }

    /** Empty if the server has no more. */
    Optional<BinlogEvent> next() throws InterruptedException {
      while (read.isEmpty() && !reader.wasSilentAt(System.nanoTime() - SILENT_NANOS)) {
        read.addAll(reader.poll(POLL_NANOS));
      }
      return Optional.ofNullable(read.poll());
    }
  }
}
