package dev.baton.node.targets;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.baton.coordinator.table.TableId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The staging table of a snapshot that writes only what its target lacks. That of a changelog holds
 * one read of the source table with sign +1, and the changelog up to the same point with the signs
 * inverted, so that the rest cancels.
 *
 * @param rows how many it holds
 * @param slices into how many ranges of the rows' hash the difference is cut
 * @param version that a changelog's difference is published with, or a table's tombstones
 * @param additive whether rows that the source has lost are left in the changelog
 * @param difference null for a changelog
 * @param commitMicros that a changelog's difference is published with, if it has commit times
 * @param rowsOfShards how many each shard holds, if there are several
 */
public record StagingTable(
    @JsonProperty("table") TableId table,
    @JsonProperty("rows") long rows,
    @JsonProperty("slices") int slices,
    @JsonProperty("version") long version,
    @JsonProperty("additive") boolean additive,
    @JsonProperty("difference") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable RowDifference difference,
    @JsonProperty("commitMicros") @JsonInclude(JsonInclude.Include.NON_DEFAULT) long commitMicros,
    @JsonProperty("rowsOfShards")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<Long> rowsOfShards) {
  public StagingTable(
      TableId table,
      long rows,
      int slices,
      long version,
      boolean additive,
      @Nullable RowDifference difference,
      long commitMicros) {
    this(table, rows, slices, version, additive, difference, commitMicros, List.of());
  }

  /** A slice is grouped in ClickHouse's memory and inserted as one block. */
  private static final long SLICE_BYTES = 32 << 20;

  private static final long SLICE_ROWS = 500_000;

  /** For so many rows, of so many bytes before compression. */
  public static int slicesFor(long rows, long bytes) {
    return (int) Math.max(rows / SLICE_ROWS, bytes / SLICE_BYTES) + 1;
  }

  /** The same for a table that is on several shards, with so many rows on each. */
  public StagingTable spread(List<Long> counts, int allSlices) {
    return new StagingTable(
        table,
        counts.stream().mapToLong(it -> it).sum(),
        allSlices,
        version,
        additive,
        difference,
        commitMicros,
        counts.size() > 1 ? counts : List.of());
  }

  /** What one shard has of it. They count from 1. */
  public StagingTable on(int shard) {
    return rowsOfShards.isEmpty() ? this : spread(List.of(rowsOfShards.get(shard - 1)), slices);
  }

  /** The slices, and then any rebuild. */
  public int steps() {
    return slices + (difference != null && difference.merges() ? 1 : 0);
  }

  /** The lowest hash of a slice. */
  public long lowerHash(int slice) {
    return (1L << 32) * slice / slices;
  }
}
