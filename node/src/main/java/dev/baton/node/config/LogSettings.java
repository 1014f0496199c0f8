package dev.baton.node.config;

/**
 * What to log.
 *
 * @param level one of trace, debug, info, warn and error
 */
public record LogSettings(String level, boolean json) {}
