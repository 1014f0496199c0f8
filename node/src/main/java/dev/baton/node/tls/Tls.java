package dev.baton.node.tls;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;

/**
 * How one kind of link is encrypted. Every library gets the same {@link #context}, which makes all
 * checks itself, so that a mode means the same on each link.
 *
 * @param trusted the authorities; if there are none, the JVM's
 * @param identity what this side shows
 */
public record Tls(Mode mode, List<X509Certificate> trusted, Optional<Identity> identity) {
  /** MySQL's names for how much is asked of a server, from nothing to all. */
  public enum Mode {
    DISABLED,
    PREFERRED,
    REQUIRED,
    VERIFY_CA,
    VERIFY_IDENTITY;

    public boolean verifies() {
      return this == VERIFY_CA || this == VERIFY_IDENTITY;
    }
  }

  /** One for each kind of link. Connections that share a context resume each other's sessions. */
  private static final Map<Tls, SSLContext> CONTEXTS = new ConcurrentHashMap<>();

  public SSLContext context() {
    return CONTEXTS.computeIfAbsent(this, Tls::newContext);
  }

  /** Shakes hands over a connected socket, as the client of {@code host}. */
  public SSLSocket over(Socket socket, String host) throws IOException {
    SSLSocket secure =
        (SSLSocket) context().getSocketFactory().createSocket(socket, host, socket.getPort(), true);
    secure.startHandshake();
    return secure;
  }

  @Override
  public String toString() {
    return mode.toString();
  }

  private SSLContext newContext() {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          identity.isPresent() ? identity.get().keyManagers() : new KeyManager[0],
          new TrustManager[] {new Trust(mode, trusted)},
          null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(
          "the keys and certificates were checked as they were read", e);
    }
  }
}
