package dev.baton.node.codec;

import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.schema.Column;
import dev.baton.node.util.Heap;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;

/**
 * Has MySQL hold back the values of a row that is too large, and send their size in a last column.
 * Its driver reads each row whole, so afterwards would be too late.
 */
public final class SizeGuard {
  /** The row was held back, but may be read again with a higher limit. */
  public static final class HeldBack extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final Set<SourceType> LONG =
      EnumSet.of(SourceType.MEDIUMBLOB, SourceType.LONGBLOB, SourceType.JSON, SourceType.GEOMETRY);

  /**
   * Before 5.7.22, a document must be printed to be measured. No name may stand in such a comment.
   */
  private static final String JSON_SIZE =
      "IFNULL(IF(0/*!50722 +1*/, /*!50722 JSON_STORAGE_SIZE*/(%1$s), LENGTH(%1$s)) + 0, 0)";

  private final Heap heap = Heap.ofThisProcess();

  private static final Semaphore TURN = new Semaphore(1, true);

  private final TableId table;
  private final List<Column> columns;
  private final String size;
  private long limit = heap.mostRow();

  SizeGuard(TableId table, List<Column> columns) {
    this.table = table;
    this.columns = columns;
    this.size =
        columns.stream()
            .filter(SizeGuard::isLong)
            .map(
                column ->
                    (SourceType.of(column) == SourceType.JSON ? JSON_SIZE : "IFNULL(LENGTH(%s), 0)")
                        .formatted(MySqlNames.quote(column.name())))
            .collect(Collectors.joining(" + "));
  }

  /** For one of several readers, which the heap could not hold with a large row each. */
  public void holdBackRowsOver(long bytes) {
    limit = Math.min(limit, bytes);
  }

  /** Waits until no other reader may meet a large row, and gives what lets the next one in. */
  public Runnable takeTurn() throws InterruptedException {
    if (size.isEmpty()) {
      return () -> {};
    }
    TURN.acquire();
    return TURN::release;
  }

  /** Takes each column's expression. */
  String selectList(List<String> expressions) {
    StringJoiner list = new StringJoiner(", ");
    for (int i = 0; i < columns.size(); i++) {
      list.add(
          isLong(columns.get(i))
              ? "IF(" + size + " > " + limit + ", NULL, " + expressions.get(i) + ")"
              : expressions.get(i));
    }
    return (size.isEmpty() ? list : list.add(size)).toString();
  }

  void requireWhole(ResultSet row) throws SQLException {
    long bytes = size.isEmpty() ? 0 : row.getLong(columns.size() + 1);
    if (bytes > heap.mostRow()) {
      throw new ProblemException(heap.exceededBy(table, bytes));
    }
    if (bytes > limit) {
      throw new HeldBack();
    }
  }

  private static boolean isLong(Column column) {
    return LONG.contains(SourceType.of(column));
  }
}
