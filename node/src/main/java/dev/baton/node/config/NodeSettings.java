package dev.baton.node.config;

import dev.baton.coordinator.election.NodeId;
import java.util.Optional;

/** This node's name, and where its API listens. */
public record NodeSettings(
    NodeId id,
    String bindAddress,
    String advertisedHost,
    int grpcPort,
    int httpPort,
    Credentials credentials,
    boolean clientCertificates) {

  public Optional<Secret> token() {
    return credentials.token();
  }

  /** Where other nodes and clients reach the gRPC API. */
  public Address advertised() {
    return new Address(advertisedHost, grpcPort);
  }
}
