package dev.baton.node.schema;

import java.util.List;

/** A table after an ALTER, with one origin for each of its columns. */
public record Altered(TableDefinition definition, List<Origin> origins) {}
