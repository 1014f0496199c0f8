package dev.baton.node.config;

import dev.baton.node.tls.Tls;
import java.util.Optional;
import java.util.function.Supplier;

/** What a node or a command needs to call a node. */
public record Credentials(Optional<Secret> token, Optional<Tls> tls) {
  /** Plain text, with a token or none. */
  public static Credentials of(Optional<Secret> token) {
    return new Credentials(token, Optional.empty());
  }

  /** With the {@code other} token, unless it has its own. */
  public Credentials orToken(Supplier<Optional<Secret>> other) {
    return new Credentials(token.or(other), tls);
  }
}
