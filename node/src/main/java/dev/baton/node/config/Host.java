package dev.baton.node.config;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What a configuration takes from the machine that reads it.
 *
 * @param name looked up only if a default needs it, since a broken resolver takes seconds
 */
record Host(Map<String, String> environment, long heapBytes, Supplier<Optional<String>> name) {
  static Host current() {
    return new Host(System.getenv(), Runtime.getRuntime().maxMemory(), Host::lookUpName);
  }

  private static Optional<String> lookUpName() {
    try {
      return Optional.of(InetAddress.getLocalHost().getHostName());
    } catch (UnknownHostException e) {
      return Optional.ofNullable(System.getenv("HOSTNAME"));
    }
  }
}
