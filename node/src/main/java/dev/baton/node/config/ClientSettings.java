package dev.baton.node.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The part of a configuration that a command needs to find the cluster. Reading it touches none of
 * the servers' passwords, so an operator's shell need not have them.
 *
 * @param sources the names under {@code sources}
 * @param ownAddress the gRPC address of a node that runs with this file
 */
public record ClientSettings(
    String cluster,
    List<String> sources,
    Optional<KeeperSettings> keeper,
    Address ownAddress,
    Credentials credentials) {
  /** As {@link Configuration#read}. */
  public static ClientSettings read(Path file, List<String> overrides) {
    Values values = new Values(file, overrides, Host.current());
    ClientSettings settings =
        new ClientSettings(
            NodeKeys.clusterName(values),
            values.sources(),
            NodeKeys.keeper(values),
            NodeKeys.ownAddress(values),
            new Credentials(NodeKeys.token(values), TlsKeys.api(values, false)));
    values.findings().throwIfAny();
    return settings;
  }

  /** The elections that its nodes may be in. They may not have read the file as it is now. */
  public List<StreamName> elections() {
    return Stream.concat(sources.stream(), Stream.of(""))
        .map(source -> new StreamName(cluster, source))
        .toList();
  }
}
