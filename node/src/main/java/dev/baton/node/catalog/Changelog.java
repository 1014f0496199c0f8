package dev.baton.node.catalog;

import dev.baton.node.sink.Layout;

/** A table's {@code __changes} table. The components' names are a stored format. */
public record Changelog(Layout layout, Copy copy) {}
