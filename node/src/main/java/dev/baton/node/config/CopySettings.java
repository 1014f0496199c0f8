package dev.baton.node.config;

/**
 * How existing rows are read. Each thread holds up to {@code buffer.max.bytes}.
 *
 * @param chunkRows {@code incremental.snapshot.chunk.size}
 */
public record CopySettings(int threads, int chunkRows) {}
