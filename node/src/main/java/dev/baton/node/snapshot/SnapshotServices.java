package dev.baton.node.snapshot;

import dev.baton.node.catalog.AdjustedValues;
import dev.baton.node.clickhouse.store.SnapshotProgressStore;
import dev.baton.node.config.SnapshotSettings;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.targets.TargetDatabase;
import io.micrometer.core.instrument.Counter;
import java.util.function.BooleanSupplier;

/** The services and settings that snapshots use. */
public record SnapshotServices(
    MySqlSource source,
    TargetDatabase target,
    Throttle throttle,
    SnapshotProgressStore log,
    AdjustedValues adjustments,
    SnapshotSettings settings,
    int maxBytes,
    BooleanSupplier allUpgraded,
    Counter snapshotRows) {}
