package dev.baton.node.targets;

import dev.baton.coordinator.commit.Ticket;
import dev.baton.coordinator.commit.Verdict;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.codec.DateRange;
import dev.baton.node.schema.TableDefinition;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The database that rows are written to. A method that fails throws a {@link ProblemException}. */
public interface TargetDatabase {
  /** Leaves the counter room for 2^56 more changes. */
  long HIGHEST_USABLE_VERSION = Long.MAX_VALUE - (1L << 58);

  /** An insert under way, and how long ago the server last took some of its bytes. */
  record Insert(CompletableFuture<Outcome<Verdict>> answer, Supplier<Duration> stalledFor) {}

  /** The dates that its own functions keep. */
  DateRange dateRange();

  /**
   * One attempt at one table's part of a streamed block, which lands once under its ticket.
   *
   * @param finish the upload waits for it before its last byte, and stores nothing if it is false
   */
  Insert insertStreamed(Replica via, Rows rows, Ticket ticket, CompletableFuture<Boolean> finish);

  /**
   * Inserts copied rows, which may land more than once. A failure names the table if the rows are
   * refused for good.
   *
   * @param counter the committed counter that the oldest of the rows was read at
   * @param ledger the ledger as it is now, for the fence. It is asked again and again, and ends the
   *     insert by throwing once the rows are no longer wanted.
   */
  void insertSnapshot(Rows rows, Version counter, Supplier<Ledger> ledger)
      throws InterruptedException;

  /**
   * Inserts rows from the spool, whose versions lie above {@code start}, once under their token.
   *
   * @param ledger as for {@link #insertSnapshot}
   * @return whether it has awaited a quorum
   */
  boolean insertSpooled(Rows rows, Version start, String token, Supplier<Ledger> ledger)
      throws InterruptedException;

  /** Where rows belong now, given the changes of name that may have overtaken them. */
  Layout locate(Rows rows, List<DdlStep.NameChange> renames);

  /** Whether any insert for a source table is still running. */
  boolean isInserting(TableId source);

  /**
   * For each of these tables, the lowest counter that beats its rows. Leaves out those that it
   * can't tell for.
   */
  Map<Layout, Version> floors(Collection<Layout> layouts);

  /**
   * Whether an insert of versions below {@code start} is still running, which could land after a
   * delete.
   */
  boolean hasRunningInsertBelow(TableId source, Version start);

  /** Starts to delete the live rows below a version. False if there are known to be none. */
  boolean deleteBefore(Layout layout, Version start);

  /** Whether a delete may still be running. Throws if one keeps failing. */
  boolean isDeleting(Layout layout);

  boolean holdsRowsBefore(Layout layout, Version start);

  /**
   * Copies the live rows that a target had before Baton to a table that is kept. It may take long.
   */
  void keepHistory(Layout layout);

  /** The same for those that a reader of the target has selected with this text. */
  void keepHistory(Layout layout, String selection);

  /**
   * Those of these targets that a snapshot must not simply overwrite: they have views, or columns
   * whose values only they hold.
   *
   * @param sourceColumns for each, the names of all its source's columns
   */
  Set<TableId> needStaging(Map<Layout, List<String>> sourceColumns);

  /** The staging table of one snapshot of a table's current rows. Every leader gets the same. */
  RowStaging rowStaging(Layout layout, TableDefinition source, String snapshot);

  /** A {@link StagingTable} of current rows, until its difference is known. */
  interface RowStaging {
    /** By which the source's rows are inserted. */
    Layout layout();

    /** Creates it on the healthy replicas that lack it. */
    void create();

    /** How many distinct rows of the source's it has. */
    long rows();

    /**
     * Adds the target's rows, and moves aside the history that is to go. It may take long.
     *
     * @param start of the snapshot
     * @return empty if the target lacks nothing
     */
    Optional<StagingTable> compare(Version start, RowRetention retention);
  }

  /** Names a new stage for the snapshot of a source table's changelog. */
  StagingWriter stage(TableId source, Layout changelog, String snapshot);

  /** A {@link StagingTable} while it is filled. All calls go to the same replica. */
  interface StagingWriter {
    /** By which the source's rows are inserted. */
    Layout layout();

    /** Also drops what the snapshot's earlier attempts left, which may be as large as the table. */
    void create(Ledger under) throws InterruptedException;

    /** Whether the replica has all rows that the stage, or the changelog, was sent. */
    boolean hasCaughtUp(Layout table);

    /** Adds the changelog's rows up to a version, with their signs inverted. */
    void subtract(Version upTo);

    /** Of each shard. */
    List<Long> rows();

    /** Not compressed. */
    long bytes();
  }
}
