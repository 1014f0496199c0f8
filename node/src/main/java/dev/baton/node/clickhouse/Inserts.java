package dev.baton.node.clickhouse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The settings of inserts. Each pins what a user's profile could change. */
public final class Inserts {
  private static final String QUORUM_TIMEOUT_MS = "10000";

  private Inserts() {}

  /** For rows that may land again, and may equal earlier ones. */
  public static Map<String, String> withoutDeduplication(int quorum) {
    Map<String, String> settings = new TreeMap<>();
    settings.put("async_insert", "0");
    settings.put("insert_deduplicate", "0");
    settings.put("deduplicate_blocks_in_dependent_materialized_views", "0");
    settings.put("deduplicate_insert", "disable");
    settings.put("deduplicate_insert_select", "disable");
    settings.put("max_partitions_per_insert_block", "0");
    settings.put("insert_quorum", quorum > 1 ? Integer.toString(quorum) : "0");
    settings.put("insert_quorum_parallel", "1");
    return settings;
  }

  /** For an INSERT SELECT of a whole table, which may take hours. */
  public static Map<String, String> forWholeTable(int quorum) {
    Map<String, String> settings = withoutDeduplication(quorum);
    settings.put("max_execution_time", "0");
    settings.put("do_not_merge_across_partitions_select_final", "0");
    return settings;
  }

  /**
   * For rows that must stay one block, since a retry is known only if it is cut the same way.
   *
   * @param token empty for copied rows, which would push the stream's tokens out of the window
   */
  public static Map<String, String> forOneBlock(long rows, Optional<String> token, int quorum) {
    Map<String, String> settings = withoutDeduplication(quorum);
    String oneBlock = Long.toString(rows + 1L);
    settings.put("max_block_size", oneBlock);
    settings.put("max_insert_block_size", oneBlock);
    settings.put("min_insert_block_size_rows", oneBlock);
    for (String off :
        List.of(
            "min_insert_block_size_bytes",
            "max_insert_block_size_bytes",
            "input_format_max_block_size_bytes",
            "input_format_max_block_wait_ms",
            "min_insert_block_size_rows_for_materialized_views",
            "min_insert_block_size_bytes_for_materialized_views",
            "materialized_views_ignore_errors",
            "input_format_allow_errors_num",
            "input_format_allow_errors_ratio")) {
      settings.put(off, "0");
    }
    // Replacing rows within the block takes a third of an insert, and merges do it anyway.
    settings.put("optimize_on_insert", "0");
    settings.put("max_threads", "1");
    settings.put("max_insert_threads", "1");
    settings.put("insert_quorum_timeout", QUORUM_TIMEOUT_MS);
    token.ifPresent(
        value -> {
          settings.put("insert_deduplication_token", value);
          settings.put("insert_deduplicate", "1");
          settings.put("deduplicate_blocks_in_dependent_materialized_views", "1");
          settings.put("deduplicate_insert", "enable");
          // Under enable_when_possible, 26.1 and 26.2 ignore the token of a SELECT without ORDER
          // BY.
          settings.put("deduplicate_insert_select", "enable_even_for_bad_queries");
        });
    return settings;
  }
}
