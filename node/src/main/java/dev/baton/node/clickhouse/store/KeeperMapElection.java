package dev.baton.node.clickhouse.store;

import dev.baton.coordinator.election.ElectionRow;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ServerGroup;
import java.io.IOException;
import java.util.function.Supplier;

/** The election of a cluster without {@code keeper.connect}: the row {@code NAME/election}. */
public final class KeeperMapElection implements ElectionRow {
  private final KeeperMapRow row;

  public KeeperMapElection(String cluster, ServerGroup group, TableId ledger) {
    this.row = new KeeperMapRow(cluster + "/election", group, ledger);
  }

  @Override
  public Value read() throws IOException {
    return checked(row::read);
  }

  @Override
  public Value swap(long revision, String text) throws IOException {
    return checked(() -> row.swap(revision, text));
  }

  @Override
  public String toString() {
    return "the election's row %s in %s".formatted(row.name(), row.table());
  }

  private static Value checked(Supplier<Value> request) throws IOException {
    try {
      return request.get();
    } catch (ProblemException e) {
      throw new IOException(e.problem().message(), e);
    }
  }
}
