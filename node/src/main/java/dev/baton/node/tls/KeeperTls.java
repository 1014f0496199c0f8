package dev.baton.node.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.baton.coordinator.election.Ensemble;
import dev.baton.coordinator.problem.Problem;
import java.io.IOException;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** The election's TLS. */
public record KeeperTls(Tls tls) implements Ensemble.Encryption {
  @Override
  public SSLContext context() {
    return tls.context();
  }

  @Override
  public Optional<Problem> refusal(String host, int port) throws IOException {
    // Keeper and ZooKeeper both answer this word without a session, if only by hanging up.
    return new Refusals("Keeper at " + host + ":" + port, "keeper.ssl")
        .probe(tls, host, port, "ruok".getBytes(US_ASCII));
  }
}
