package dev.baton.node.pipeline;

import com.google.common.collect.Sets;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.AdjustedValues;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.TokenWindow;
import dev.baton.node.catalog.Turns;
import dev.baton.node.clickhouse.ShardAdvice;
import dev.baton.node.clickhouse.ddl.DdlService;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.clickhouse.store.SchemaHistory;
import dev.baton.node.clickhouse.store.Spool;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.Shards;
import dev.baton.node.source.Source;
import dev.baton.node.targets.TargetDatabase;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;

/**
 * The services and settings that a feed uses. They outlive every feed.
 *
 * @param turns by which it plans among the other sources
 * @param prefix as in {@link Sharing}
 * @param capture this node's capture settings
 * @param agreed whether every live node has the same capture settings
 * @param allUpgraded whether no live node is of the release with format 1. Until then nothing new
 *     is stored that can wait, and no table that is merely slow falls behind
 * @param targetRows is told how many rows were committed for a target
 */
public record PipelineServices(
    Source source,
    TargetDatabase target,
    DdlService ddlService,
    Spool spool,
    SchemaHistory history,
    Turns turns,
    String prefix,
    TokenWindow window,
    EventLog events,
    AdjustedValues adjustments,
    BufferSettings limits,
    Duration retryBackoff,
    CaptureConfig capture,
    BooleanSupplier agreed,
    BooleanSupplier allUpgraded,
    Counter committedRows,
    ObjLongConsumer<TableId> targetRows) {
  /** Whether the catalog should now take up this node's capture settings, or other shards. */
  public boolean settingsAreDue(Catalog catalog) {
    return captureIsDue(catalog) || !nextShards(catalog).equals(catalog.capture().shards());
  }

  public ShardAdvice shardAdvice(Catalog catalog) {
    return ddlService.shardAdvice(
        catalog.capture().shards(), () -> Sets.union(catalog.targets(), turns.latest().targets()));
  }

  /** They change one step at a time, each once the plans before it are done. */
  public Shards nextShards(Catalog catalog) {
    return catalog.ddlPlan().hasSteps() || !catalog.backlogs().plans().isEmpty()
        ? catalog.capture().shards()
        : shardAdvice(catalog).next();
  }

  public boolean captureIsDue(Catalog catalog) {
    return !catalog.capture().learningFrom(capture).equals(capture) && agreed.getAsBoolean();
  }
}
