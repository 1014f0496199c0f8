package dev.baton.node.targets;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.Shards;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;

/**
 * One table's part in a merged target.
 *
 * @param queue stands for all its tables, whose rows make one block and share one backlog
 * @param column the target's, which holds {@code source} in this table's rows
 * @param stale the target's columns that are not sent, and in which old rows may have values
 * @param emptied the counter when its rows were last removed. The marker stays then, so this is
 *     what tells readers
 */
public record Tenant(
    @JsonProperty("queue") TableId queue,
    @JsonProperty("column") String column,
    @JsonProperty("source") String source,
    @JsonProperty("stale") List<String> stale,
    @JsonProperty("emptied") long emptied) {
  public static final String TYPE = "LowCardinality(String)";

  /** No table of MySQL's has a name that ends in a space. */
  private static final String QUEUE = " ";

  /**
   * For a table whose main target has this name. {@code prefix} names its source, if there are
   * several.
   */
  public static Tenant of(String prefix, TableId source, TableId target, String column) {
    return new Tenant(
        new TableId(target.database(), Shards.distributed(target).table() + QUEUE),
        column,
        prefix + source,
        List.of(),
        0);
  }

  public static boolean isQueue(TableId name) {
    return name.table().endsWith(QUEUE);
  }

  public Tenant in(String otherColumn, Collection<String> nowStale) {
    return new Tenant(queue, otherColumn, source, List.copyOf(new TreeSet<>(nowStale)), emptied);
  }

  public Tenant emptiedAt(Version counter) {
    return new Tenant(queue, column, source, stale, counter.value());
  }
}
