package dev.baton.node.config;

import java.time.Duration;
import java.util.Optional;

/** A whole configuration, validated, with every default filled in. */
public record Settings(
    String name,
    NodeSettings node,
    Optional<KeeperSettings> keeper,
    SourceSettings source,
    TargetSettings target,
    StoreSettings ledger,
    StoreSettings history,
    Selection selection,
    BufferSettings buffer,
    CopySettings copy,
    Optional<Duration> verifyInterval,
    LogSettings log) {}
