package dev.baton.node.config;

import dev.baton.node.tls.Tls;
import java.util.List;

/**
 * The MySQL servers of one GTID replica set.
 *
 * @param sendBufferBytes 0 leaves the size to the kernel, as for {@code receiveBufferBytes}
 */
public record SourceSettings(
    List<Address> servers,
    String user,
    Secret password,
    Tls tls,
    int sendBufferBytes,
    int receiveBufferBytes) {}
