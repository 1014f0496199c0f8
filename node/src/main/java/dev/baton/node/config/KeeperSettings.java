package dev.baton.node.config;

import dev.baton.coordinator.election.Ensemble;
import dev.baton.node.tls.KeeperTls;
import dev.baton.node.tls.Tls;
import java.time.Duration;
import java.util.Optional;

/**
 * The ensemble that holds the election.
 *
 * @param auth as {@code user:password}
 */
public record KeeperSettings(
    String connect,
    Duration sessionTimeout,
    Duration connectionTimeout,
    Optional<Tls> tls,
    Optional<Secret> auth) {

  public Ensemble ensemble() {
    return new Ensemble(connect, auth.map(Secret::reveal), tls.map(KeeperTls::new));
  }
}
