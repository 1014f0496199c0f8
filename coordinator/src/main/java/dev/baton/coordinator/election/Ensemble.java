package dev.baton.coordinator.election;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.client.ConnectStringParser;

/**
 * Keeper's servers, and how to get in.
 *
 * @param auth as {@code user:password}; with it, nobody else may touch the cluster's nodes
 */
public record Ensemble(String connect, Optional<String> auth, Optional<Encryption> tls) {
  /** TLS to the servers. */
  public interface Encryption {
    SSLContext context();

    /**
     * Tries a handshake, since ZooKeeper's client tells nobody why its own fails.
     *
     * @throws IOException if the server is down
     */
    Optional<Problem> refusal(String host, int port) throws IOException;
  }

  /** Whether it has a password or TLS, either of which can be wrong. */
  public boolean secured() {
    return auth.isPresent() || tls.isPresent();
  }

  /**
   * Whether a server has just shaken hands; false without TLS.
   *
   * @throws ProblemException if TLS fails on every server that is up
   */
  boolean shakesHands() {
    if (tls.isEmpty()) {
      return false;
    }
    Optional<Problem> refusal = Optional.empty();
    for (InetSocketAddress server : new ConnectStringParser(connect).getServerAddresses()) {
      try {
        refusal = tls.get().refusal(server.getHostString(), server.getPort());
        if (refusal.isEmpty()) {
          return true;
        }
      } catch (IOException down) {
        // The next one may know.
      }
    }
    if (refusal.isPresent()) {
      throw new ProblemException(refusal.get());
    }
    return false;
  }

  @Override
  public String toString() {
    return connect;
  }
}
