package dev.baton.node.config;

import dev.baton.coordinator.table.TableId;

/** Where one of Baton's own tables is. By default {@code servers} equals the target's. */
public record StoreSettings(Servers servers, TableId table) {}
