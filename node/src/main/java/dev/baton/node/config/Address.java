package dev.baton.node.config;

/** A TCP endpoint. An IPv6 host is held without brackets. */
public record Address(String host, int port) {
  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
