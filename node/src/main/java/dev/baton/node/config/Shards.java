package dev.baton.node.config;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.baton.coordinator.table.TableId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The shards of ClickHouse that a cluster writes to.
 *
 * @param weights of each, in the order of system.clusters. One that takes no rows has 0. There are
 *     none until the cluster has had several, and its targets have plain names until then
 * @param change how often they have changed, by which sources tell whose are the later
 */
public record Shards(
    @JsonProperty("weights") List<Integer> weights, @JsonProperty("change") int change) {
  public static final Shards NONE = new Shards(List.of(), 0);

  /** What ends the name of a table that holds one shard's rows. */
  public static final String LOCAL = "__local";

  /** Has Jackson leave {@link #NONE} out. */
  static final class None {
    @Override
    public boolean equals(@Nullable Object other) {
      return NONE.equals(other);
    }

    @Override
    public int hashCode() {
      return NONE.hashCode();
    }
  }

  /** On how many the targets are. */
  public int count() {
    return Math.max(1, weights.size());
  }

  public Shards then(List<Integer> next) {
    return next.equals(weights) ? this : new Shards(List.copyOf(next), change + 1);
  }

  /** The table that takes the rows which readers find under this name. */
  public TableId local(TableId name) {
    return weights.isEmpty() ? name : new TableId(name.database(), name.table() + LOCAL);
  }

  /** The reverse of {@link #local}. */
  public TableId shown(TableId local) {
    return weights.isEmpty() ? local : distributed(local);
  }

  /** The table that is to go beside another, and whose shown name has this suffix. */
  public TableId beside(TableId local, String suffix) {
    return local(new TableId(local.database(), shown(local).table() + suffix));
  }

  /** The name under which all shards' rows of a local table are read. Any other name stays. */
  public static TableId distributed(TableId local) {
    return new TableId(local.database(), local.table().replaceFirst(LOCAL + "\\z", ""));
  }

  /** Without the last shards that take no rows. */
  public static List<Integer> inUse(List<Integer> weights) {
    int count = weights.size();
    while (count > 0 && weights.get(count - 1) == 0) {
      count--;
    }
    return weights.subList(0, count);
  }
}
