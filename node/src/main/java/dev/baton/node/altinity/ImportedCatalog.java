package dev.baton.node.altinity;

import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Peers;
import dev.baton.node.catalog.TableLifecycle;
import dev.baton.node.catalog.TableLifecycle.Outdated;
import dev.baton.node.catalog.TableLifecycle.Part;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.DdlPlanner;
import dev.baton.node.codec.DateRange;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.mysql.Gtid;
import dev.baton.node.mysql.GtidSet;
import dev.baton.node.mysql.MySqlLookup;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.binlog.BinlogEvent;
import dev.baton.node.mysql.binlog.BinlogReader;
import dev.baton.node.mysql.binlog.QueryClassifier;
import dev.baton.node.mysql.sql.Statement;
import dev.baton.node.pipeline.StreamProblems;
import dev.baton.node.pipeline.catalog.CatalogEdit;
import dev.baton.node.pipeline.catalog.TableRegistrar;
import dev.baton.node.pipeline.schema.NameResolver;
import dev.baton.node.schema.TableChange;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.source.SchemaSnapshot;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The first catalog of a cluster whose targets another program has filled up to a position. MySQL
 * tells only the present definitions, so the binlog in between is read for DDL: a table without any
 * goes on from that position, and one with some is taken as it is now, and copied.
 */
public final class ImportedCatalog {
  private static final Duration SILENCE = Duration.ofMinutes(2);

  private final MySqlSource source;
  private final CaptureConfig capture;
  private final Position position;
  private final SchemaSnapshot schemaSnapshot;

  /** Only the names of the tables that exist now, for DDL to be resolved against. */
  private final Catalog present;

  private final Map<TableId, Gtid> changed = new TreeMap<>();
  private long behind;

  /**
   * Where the cluster starts; {@code empty} are the tables that get a new target and no snapshot.
   */
  public record Start(Position position, Version version, Catalog catalog, List<TableId> empty) {}

  private ImportedCatalog(
      MySqlSource source, CaptureConfig capture, Position position, SchemaSnapshot schemaSnapshot) {
    this.source = source;
    this.capture = capture;
    this.position = position;
    this.schemaSnapshot = schemaSnapshot;
    Map<TableId, TableState> known = new HashMap<>();
    schemaSnapshot
        .tables()
        .keySet()
        .forEach(table -> known.put(table, new TableState.Absent(table, "")));
    this.present = new Catalog(capture, DateRange.CLASSIC, known);
  }

  /** Throws if no server can stream from there. */
  public static ImportedCatalog read(
      MySqlSource source, CaptureConfig capture, BufferSettings limits, GtidSet done)
      throws InterruptedException {
    Position position = Position.after(done.toString());
    MySqlSource.Choice choice = source.chooseToStream(position);
    ImportedCatalog imported =
        new ImportedCatalog(
            source,
            capture,
            position,
            MySqlLookup.schemaSnapshot(choice.server(), capture::captures));
    if (!done.includes(imported.schemaSnapshot.executed())) {
      try (BinlogReader reader = BinlogReader.open(choice.server(), position.complete(), limits)) {
        imported.scan(reader, choice.state().foldsCase());
      }
    }
    return imported;
  }

  /**
   * The captured tables that were made, altered, renamed or dropped since, each with the first such
   * DDL.
   */
  public Map<TableId, Gtid> changed() {
    return Collections.unmodifiableMap(changed);
  }

  public boolean exists(TableId table) {
    return schemaSnapshot.tables().containsKey(table);
  }

  public long transactionsBehind() {
    return behind;
  }

  /** Its DDL plan marks the targets, and is left to the first leader. */
  public Start start(DdlPlanner planner, DateRange dates) {
    CatalogEdit edit =
        new CatalogEdit(
            new Mark(position, Version.ZERO, CatalogId.NONE),
            new Catalog(capture, dates, Map.of()),
            Peers.NONE,
            source,
            deferred -> planner);
    String now = schemaSnapshot.executed().toString();
    TableRegistrar registrar = new TableRegistrar(edit, () -> now);
    registrar.expect(schemaSnapshot.tables().keySet());
    List<TableId> empty = new ArrayList<>();
    for (TableDefinition definition : schemaSnapshot.tables().values()) {
      TableId table = definition.id();
      boolean inherited = planner.exists(capture.target(table));
      // The rows of a table without a key were moved aside, whatever snapshot.mode says.
      if (definition.key().isEmpty()
          || changed.containsKey(table)
          || planner.isUnfilled(capture.target(table))
          || !schemaSnapshot.logged().test(table.database())
          || (!inherited && capture.snapshots(table))) {
        registrar.admit(table, schemaSnapshot, TableRegistrar.SourceRows.UNKNOWN);
      } else {
        registrar.replace(definition, "", TableRegistrar.SourceRows.IGNORED);
        if (capture.snapshots(table)) {
          edit.on(table, Part.ROWS, new TableLifecycle.Completed(Optional.empty()));
        }
        if (inherited) {
          edit.on(table, Part.CHANGELOG, new Outdated(now));
        } else {
          empty.add(table);
        }
      }
    }
    changed.keySet().stream()
        .filter(table -> !exists(table))
        .forEach(table -> edit.put(new TableState.Absent(table, now)));
    return new Start(position, edit.version(), edit.catalog(), List.copyOf(empty));
  }

  /**
   * DDL is the first event of its transaction, so each counts as read once one has followed its
   * GTID.
   */
  private void scan(BinlogReader reader, boolean foldsCase) throws InterruptedException {
    GtidSet read = GtidSet.parse(position.complete());
    Gtid transaction = null;
    Deadline deadline = Deadline.after(SILENCE);
    while (!read.includes(schemaSnapshot.executed())) {
      for (BinlogEvent event : reader.poll(TimeUnit.SECONDS.toNanos(1))) {
        deadline = Deadline.after(SILENCE);
        if (event.type() == BinlogEvent.GTID || event.type() == BinlogEvent.TAGGED_GTID) {
          transaction = event.gtid();
          behind += schemaSnapshot.executed().includes(transaction) ? 1 : 0;
        } else if (event.type() == BinlogEvent.GAP) {
          read.add(event.gtid());
        } else if (event.type() == BinlogEvent.QUERY && transaction != null) {
          read.add(transaction);
          if (schemaSnapshot.executed().includes(transaction)) {
            note(QueryClassifier.classify(event.query()), transaction, foldsCase);
          }
        }
      }
      if (deadline.hasPassed()) {
        throw new ProblemException(
            Code.SOURCE_UNREACHABLE,
            "MySQL does not send " + schemaSnapshot.executed().minus(read),
            "Try again.");
      }
    }
  }

  private void note(Statement statement, Gtid transaction, boolean foldsCase) {
    if (statement instanceof Statement.Unknown unknown) {
      throw StreamProblems.event(
          transaction, "holds a statement that Baton can't read: " + unknown.why());
    }
    if (statement instanceof Statement.Schema schema) {
      NameResolver names = new NameResolver(present, foldsCase, transaction);
      schema.changes().stream()
          .flatMap(change -> reshaped(change, names))
          .map(names::resolve)
          .filter(capture::captures)
          .forEach(table -> changed.putIfAbsent(table, transaction));
    }
  }

  /** The stream itself follows what leaves the definitions alone, such as TRUNCATE. */
  private Stream<TableId> reshaped(TableChange change, NameResolver names) {
    if (change instanceof TableChange.Create create) {
      return create.ifNotExists() ? Stream.empty() : Stream.of(create.table());
    } else if (change instanceof TableChange.CreateLike like) {
      return like.ifNotExists() ? Stream.empty() : Stream.of(like.table());
    } else if (change instanceof TableChange.Alter alter) {
      return Stream.of(alter.table());
    } else if (change instanceof TableChange.Rename rename) {
      return Stream.of(rename.from(), rename.to());
    } else if (change instanceof TableChange.Drop drop) {
      return Stream.of(drop.table());
    }
    return change instanceof TableChange.DropDatabase drop
        ? names.in(drop.database()).stream()
        : Stream.empty();
  }
}
