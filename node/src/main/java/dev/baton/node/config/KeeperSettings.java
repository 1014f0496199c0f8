package dev.baton.node.config;

import java.time.Duration;

/** The ensemble that holds the election. */
public record KeeperSettings(String connect, Duration sessionTimeout, Duration connectionTimeout) {}
