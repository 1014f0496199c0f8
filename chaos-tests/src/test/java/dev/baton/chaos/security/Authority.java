package dev.baton.chaos.security;

import com.google.errorprone.annotations.FormatMethod;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * A certificate authority in a folder of its own. OpenSSL makes its files, as it would a user's.
 */
final class Authority {
  static final String PASSWORD = "store-s3cret";
  static final String EC = "ec -pkeyopt ec_paramgen_curve:P-256";
  static final String RSA = "rsa:2048";

  private final Path folder = Folders.temporary();

  /** Makes ca.pem, and the same as ca.jks. */
  Authority(String name) {
    run(
        "openssl req -x509 -newkey %s -nodes -keyout ca.key -out ca.pem -subj /CN=%s -days 2",
        EC, name);
    Folders.write(folder.resolve("names"), "subjectAltName=IP:127.0.0.1\n");
    try (OutputStream out = Files.newOutputStream(folder.resolve("ca.jks"))) {
      trusted().store(out, PASSWORD.toCharArray());
    } catch (IOException | GeneralSecurityException e) {
      throw new Failure("Can't write a truststore", e);
    }
  }

  /**
   * Makes a certificate for 127.0.0.1, as NAME.pem. Its key is in NAME.key, in OpenSSL's older form
   * in NAME.old, and encrypted in NAME.enc. NAME.both and NAME.p12 hold both.
   */
  Authority issue(String name, String algorithm, int days) {
    run(
        """
        openssl req -newkey %2$s -nodes -keyout %1$s.key -subj /CN=%1$s |
          openssl x509 -req -CA ca.pem -CAkey ca.key -CAcreateserial -days %3$d -extfile names -out %1$s.pem
        openssl pkey -in %1$s.key -traditional -out %1$s.old
        openssl pkcs8 -topk8 -v2 aes-256-cbc -in %1$s.key -passout pass:%4$s -out %1$s.enc
        openssl pkcs12 -export -in %1$s.pem -inkey %1$s.key -passout pass:%4$s -out %1$s.p12
        cat %1$s.pem %1$s.old >%1$s.both
        """,
        name, algorithm, days, PASSWORD);
    return this;
  }

  String file(String name) {
    return folder.resolve(name).toString();
  }

  /** Trusts this authority, and shows no certificate. */
  SSLContext anonymous() {
    return context(new KeyManager[0]);
  }

  /** Trusts this authority, and shows a certificate that it issued. */
  SSLContext as(String name) {
    try {
      char[] password = PASSWORD.toCharArray();
      KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
      keys.init(KeyStore.getInstance(folder.resolve(name + ".p12").toFile(), password), password);
      return context(keys.getKeyManagers());
    } catch (IOException | GeneralSecurityException e) {
      throw new Failure("Can't read the key of " + name, e);
    }
  }

  private SSLContext context(KeyManager[] keys) {
    try {
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(trusted());
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys, trust.getTrustManagers(), null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new Failure("Can't set up TLS", e);
    }
  }

  private KeyStore trusted() throws IOException, GeneralSecurityException {
    try (InputStream pem = Files.newInputStream(folder.resolve("ca.pem"))) {
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setCertificateEntry(
          "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
      return store;
    }
  }

  @FormatMethod
  private void run(String script, Object... values) {
    List<String> command =
        List.of("sh", "-ec", "cd \"$0\"\n" + script.formatted(values), folder.toString());
    Child.start("openssl", command, folder.resolve("log")).awaitSuccess(Await.PATIENCE);
  }
}
