package dev.baton.node.config;

import java.util.List;

/**
 * The MySQL servers of one GTID replica set, in order of preference.
 *
 * @param sendBufferBytes 0 leaves the size to the kernel, as for {@code receiveBufferBytes}
 */
public record SourceSettings(
    List<Address> servers,
    String user,
    Secret password,
    SslMode sslMode,
    int sendBufferBytes,
    int receiveBufferBytes) {
  /** Whether to encrypt the link. */
  public enum SslMode {
    DISABLED,
    PREFERRED,
    REQUIRED
  }
}
