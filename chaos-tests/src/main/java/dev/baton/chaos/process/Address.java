package dev.baton.chaos.process;

import java.net.InetSocketAddress;

/** Where a server or a proxy listens. */
public record Address(String host, int port) {
  /** A loopback address whose port is free, and reserved until this JVM ends. */
  public static Address free() {
    return new Address(Ports.LOOPBACK, Ports.reserve());
  }

  public InetSocketAddress socket() {
    return new InetSocketAddress(host, port);
  }

  public String url() {
    return "http://" + this;
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
