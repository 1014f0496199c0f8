package dev.baton.node.config;

import dev.baton.node.tls.Tls;
import java.net.URI;
import java.util.List;

/**
 * ClickHouse addresses that hold the same data.
 *
 * @param urls each as {@code http(s)://host:port}, with no path and no credentials
 * @param tls for those that are https
 */
public record Servers(List<URI> urls, String user, Secret password, Tls tls) {}
