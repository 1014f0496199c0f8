package dev.baton.node.tls;

import dev.baton.node.tls.Tls.Mode;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Has the JDK make the checks that a mode asks for, and says in plain words which one failed. */
final class Trust extends X509ExtendedTrustManager {
  /**
   * A server's certificate fails a check. In {@code fix}, {@code PREFIX} stands for that of the
   * keys.
   */
  static final class Distrust extends CertificateException {
    private static final long serialVersionUID = 1;

    final String fix;

    Distrust(String reason, String fix, CertificateException cause) {
      super(reason, cause);
      this.fix = fix;
    }
  }

  private interface Check {
    void run() throws CertificateException;
  }

  private final Mode mode;
  private final List<X509Certificate> trusted;
  private @Nullable X509ExtendedTrustManager jdk;

  Trust(Mode mode, List<X509Certificate> trusted) {
    this.mode = mode;
    this.trusted = trusted;
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    SSLSocket secure = (SSLSocket) socket;
    secure.setSSLParameters(identifying(secure.getSSLParameters()));
    String host = secure.getHandshakeSession().getPeerHost();
    check(chain, type, host, () -> jdk().checkServerTrusted(chain, type, socket));
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    engine.setSSLParameters(identifying(engine.getSSLParameters()));
    check(chain, type, engine.getPeerHost(), () -> jdk().checkServerTrusted(chain, type, engine));
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
    throw new CertificateException("a server can't be checked apart from its connection");
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    jdk().checkClientTrusted(chain, type, socket);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    jdk().checkClientTrusted(chain, type, engine);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
    jdk().checkClientTrusted(chain, type);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return trusted.toArray(X509Certificate[]::new);
  }

  /**
   * The JDK checks the name only where the connection asks for it, and libraries differ in that.
   */
  private SSLParameters identifying(SSLParameters parameters) {
    parameters.setEndpointIdentificationAlgorithm(mode == Mode.VERIFY_IDENTITY ? "HTTPS" : "");
    return parameters;
  }

  private void check(X509Certificate[] chain, String type, String host, Check whole)
      throws CertificateException {
    if (!mode.verifies()) {
      return;
    }
    try {
      whole.run();
    } catch (CertificateException failure) {
      requireChain(chain, type);
      // Only the check of the name fails without a cause.
      throw failure.getCause() != null
          ? unfit(failure)
          : new Distrust(
              "its certificate is for %s, not for %s".formatted(names(chain[0]), host),
              "Reach it by one of these names, or give it a certificate for this one."
                  + " PREFIX.mode=verify_ca takes any name.",
              failure);
    }
  }

  private void requireChain(X509Certificate[] chain, String type) throws Distrust {
    try {
      jdk().checkServerTrusted(chain, type);
    } catch (CertificateException failure) {
      Instant from = chain[0].getNotBefore().toInstant();
      Instant to = chain[0].getNotAfter().toInstant();
      if (Instant.now().isBefore(from) || Instant.now().isAfter(to)) {
        throw new Distrust(
            "its certificate is valid only from %s to %s".formatted(from, to),
            "Renew the certificate, or correct this machine's clock.",
            failure);
      }
      X509Certificate top = chain[chain.length - 1];
      throw String.valueOf(failure.getMessage()).matches("(?s).*(path building|trust anchors).*")
          ? new Distrust(
              "its certificate comes from \"%s\", which is not trusted"
                  .formatted(top.getIssuerX500Principal()),
              "Put that authority's certificate in PREFIX.truststore.",
              failure)
          : unfit(failure);
    }
  }

  private static Distrust unfit(CertificateException failure) {
    return new Distrust(
        "its certificate is unfit (%s)".formatted(failure.getMessage()),
        "Give it a new one from an authority in PREFIX.truststore.",
        failure);
  }

  private static String names(X509Certificate certificate) throws CertificateException {
    Collection<List<?>> names = certificate.getSubjectAlternativeNames();
    return names == null
        ? '"' + certificate.getSubjectX500Principal().toString() + '"'
        : names.stream()
            .map(name -> name.get(1))
            .filter(String.class::isInstance)
            .limit(10)
            .map(Object::toString)
            .collect(Collectors.joining(", "));
  }

  /** Made on first use: the JVM's own authorities take a while to load, and few links need them. */
  private synchronized X509ExtendedTrustManager jdk() throws CertificateException {
    if (jdk == null) {
      try {
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(trusted.isEmpty() ? null : store());
        jdk = (X509ExtendedTrustManager) factory.getTrustManagers()[0];
      } catch (GeneralSecurityException | IOException e) {
        throw new CertificateException("the trusted authorities can't be loaded", e);
      }
    }
    return jdk;
  }

  private KeyStore store() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    for (X509Certificate authority : trusted) {
      store.setCertificateEntry(Integer.toString(store.size()), authority);
    }
    return store;
  }
}
