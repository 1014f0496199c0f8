package dev.baton.node.catalog;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.problem.Problem;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Copies that have ended, well or badly, and wait for an amendment to say so. */
public final class CopyReports {
  /** A {@code failure} halts the table. */
  public record Report(TableId table, Copy.Running copy, Optional<Problem> failure) {}

  private final Set<Report> reports = ConcurrentHashMap.newKeySet();

  public void add(Report report) {
    reports.add(report);
  }

  public boolean isEmpty() {
    return reports.isEmpty();
  }

  public List<Report> list() {
    return List.copyOf(reports);
  }

  public void remove(List<Report> done) {
    done.forEach(reports::remove);
  }
}
