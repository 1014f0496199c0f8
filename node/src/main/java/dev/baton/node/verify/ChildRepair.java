package dev.baton.node.verify;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.checksum.VerifyException;
import dev.baton.node.clickhouse.verify.TargetMatch;
import dev.baton.node.clickhouse.verify.TargetReader;
import dev.baton.node.codec.InexactDatesException;
import dev.baton.node.codec.SizeGuard;
import dev.baton.node.schema.ForeignKey;
import dev.baton.node.targets.Mapping;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Repairs the rows of one table that foreign keys may have changed: those that have some values in
 * a key's columns, in MySQL or in the target.
 */
public final class ChildRepair {
  /** More rows are better left to a comparison of the whole table. */
  private static final int MOST_ROWS = 100_000;

  /**
   * What came of it.
   *
   * @param next the values that its rows may have lost or gained, for each key that leads from it
   * @param unknown whether the rows can't be told, so that it and its descendants must be compared
   *     whole
   * @param failure why it did not get through, and must be tried again
   */
  public record Result(
      SetMultimap<ForeignKey, String> next, boolean unknown, Optional<String> failure) {}

  private final VerifyAttempt attempt;
  private final SetMultimap<ForeignKey, String> next = HashMultimap.create();

  private ChildRepair(VerifyAttempt attempt) {
    this.attempt = attempt;
  }

  /** {@code onward} are the keys that lead from the table. */
  static Result run(
      VerifyAttempt attempt, SetMultimap<ForeignKey, String> values, List<ForeignKey> onward)
      throws InterruptedException {
    ChildRepair repair = new ChildRepair(attempt);
    String failure;
    try {
      boolean whole = repair.repair(values, onward);
      return new Result(repair.next, !whole, Optional.empty());
    } catch (SQLException e) {
      failure = attempt.problem(e).message();
    } catch (VerifyException e) {
      failure = e.reason();
    } catch (InexactDatesException | SizeGuard.HeldBack needsMore) {
      return new Result(repair.next, true, Optional.empty());
    } catch (ProblemException e) {
      failure = e.problem().message();
    }
    return new Result(repair.next, false, Optional.of(failure));
  }

  /** False if the rows can't be told. */
  private boolean repair(SetMultimap<ForeignKey, String> values, List<ForeignKey> onward)
      throws SQLException, InterruptedException {
    TableState.Live table = attempt.entry;
    Set<String> sent =
        table.layout().columns().stream()
            .map(name -> name.toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    Mapping mapping = table.layout().mapping();
    Set<String> linking =
        Stream.concat(
                values.keySet().stream().map(ForeignKey::columns),
                onward.stream().map(ForeignKey::parentColumns))
            .flatMap(List::stream)
            .map(name -> name.toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    // The target lacks the rows that a cascade leads through, or brings into the filter.
    boolean filtered =
        mapping
            .filter(table.definition())
            .filter(
                filter ->
                    !onward.isEmpty()
                        || filter.columns().stream()
                            .anyMatch(it -> linking.contains(it.name().toLowerCase(Locale.ROOT))))
            .isPresent();
    if (!sent.containsAll(linking)
        || mapping.hashesAny(linking)
        || filtered
        || (!table.keyed() && (!onward.isEmpty() || attempt.isArchive()))) {
      return false;
    }
    Changelog changelog = table.changelog();
    return (!table.keyed() || repairRows(values, onward))
        && (changelog == null || repairChangelog(attempt.reader(changelog.layout()), values));
  }

  private boolean repairRows(SetMultimap<ForeignKey, String> values, List<ForeignKey> onward)
      throws SQLException, InterruptedException {
    KeyedTable table = KeyedTable.forCascades(attempt);
    TargetReader reader = table.target().reader;
    attempt.awaitStream(reader);
    Version counter = attempt.counter();
    Set<String> keys = candidates(reader, table.target().key, values);
    if (keys.size() > MOST_ROWS) {
      return false;
    }
    // Before the repair, so that these are known even if that fails.
    for (ForeignKey key : keys.isEmpty() ? List.<ForeignKey>of() : onward) {
      if (values.keySet().stream().noneMatch(fired -> fired.mayChange(key.parentColumns()))) {
        continue;
      }
      // Of both sides, since the stream or an earlier leader may have put these rows right already.
      List<ComparedColumn> referenced = reader.fields(key.parentColumns());
      Sets.union(
              new TargetMatch(reader, table.target().key).exactly(referenced, keys),
              table.source().byKey.similar(referenced, keys, MOST_ROWS))
          .stream()
          .filter(value -> !List.of(value.split(",", -1)).contains(ComparedColumn.NULL))
          .forEach(value -> next.put(key, value));
    }
    new RowRepairer(table).writeAt(counter, KeyRecheck.at(table, keys));
    return true;
  }

  private boolean repairChangelog(TargetReader reader, SetMultimap<ForeignKey, String> values)
      throws SQLException, InterruptedException {
    attempt.awaitStream(reader);
    if (attempt.entry.keyed()) {
      List<ComparedColumn> key = reader.fields(attempt.entry.planned().key());
      return repairChangelog(reader, key, candidates(reader, key, values));
    }
    for (ForeignKey key : values.keySet()) {
      List<ComparedColumn> columns = reader.fields(key.columns());
      SetMultimap<ForeignKey, String> own = Multimaps.filterKeys(values, key::equals);
      Set<String> exact = candidates(reader, columns, own);
      if (key.setsNull() && !exact.isEmpty()) {
        exact.add(String.join(",", Collections.nCopies(columns.size(), ComparedColumn.NULL)));
      }
      if (!repairChangelog(reader, columns, exact)) {
        return false;
      }
    }
    return true;
  }

  private boolean repairChangelog(
      TargetReader reader, List<ComparedColumn> columns, Set<String> exact)
      throws SQLException, InterruptedException {
    return exact.isEmpty()
        || (exact.size() <= MOST_ROWS && new ChangelogRepair(attempt, reader, columns).run(exact));
  }

  /**
   * The texts of some columns, in the rows of either side that have these values. One lookup for
   * each key.
   */
  private Set<String> candidates(
      TargetReader reader, List<ComparedColumn> wanted, SetMultimap<ForeignKey, String> values)
      throws SQLException, InterruptedException {
    Set<String> found = new HashSet<>();
    for (ForeignKey key : values.keySet()) {
      List<ComparedColumn> columns = reader.fields(key.columns());
      found.addAll(new TargetMatch(reader, columns).similar(wanted, values.get(key), MOST_ROWS));
      // Only an update moves rows to a value, which the target then can't know them by.
      if (key.onUpdate() == ForeignKey.Action.CASCADE) {
        found.addAll(new SourceMatch(attempt, columns).similar(wanted, values.get(key), MOST_ROWS));
      }
    }
    return found;
  }
}
