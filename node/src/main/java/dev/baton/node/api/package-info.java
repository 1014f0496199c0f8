/**
 * The gRPC and HTTP API, and the calls between nodes: forwarding, and the watch on the leader. It
 * uses the settings and the election's ports, and reaches the rest only through {@code Operations}.
 */
package dev.baton.node.api;
