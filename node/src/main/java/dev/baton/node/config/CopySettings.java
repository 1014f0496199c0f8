package dev.baton.node.config;

import java.util.Optional;

/**
 * How existing rows are read. Each thread holds up to {@code buffer.max.bytes}.
 *
 * @param chunkRows {@code incremental.snapshot.chunk.size}; without it chunks size themselves
 * @param fetchRows {@code snapshot.fetch.size}, the most that one query asks for
 */
public record CopySettings(
    int threads,
    Optional<Long> chunkRows,
    Optional<Long> fetchRows,
    Optional<Long> rowsPerSecond) {}
