package dev.baton.node.tls;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.UnrecoverableKeyException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Reads files in PEM, PKCS12 or JKS, whatever their names. Throws {@link BadStore}. */
public final class Stores {
  static final String WRONG_PASSWORD = "can't be opened. Correct the key that ends in .password.";

  private Stores() {}

  /** The certificates of a truststore. */
  public static List<X509Certificate> authorities(byte[] file, Optional<String> password) {
    List<X509Certificate> all =
        Pem.is(file) ? Pem.certificates(file) : certificatesOf(open(file, password));
    if (all.isEmpty()) {
      throw new BadStore(
          "holds no certificate that can be read. Give the authority's PEM file, or set the"
              + " store's password.");
    }
    return all;
  }

  /** The key and certificate of a keystore, or of a PEM certificate and its {@code keyFile}. */
  public static Identity identity(
      byte[] file, Optional<byte[]> keyFile, Optional<String> password) {
    if (keyFile.isPresent() && !Pem.is(file)) {
      throw new BadStore("must be a PEM certificate, since a file with its key is set too.");
    }
    Identity identity =
        Pem.is(file)
            ? Pem.identity(file, keyFile.orElse(file), password.orElse(""))
            : identityOf(open(file, password), password.orElse(""));
    if (!identity.matches()) {
      throw new BadStore(Pem.MISMATCH);
    }
    return identity;
  }

  private static KeyStore open(byte[] file, Optional<String> password) {
    try {
      // This type reads JKS as well.
      KeyStore store = KeyStore.getInstance("PKCS12");
      boolean jks = file.length > 0 && file[0] == (byte) 0xFE;
      store.load(
          new ByteArrayInputStream(file),
          jks && password.isEmpty() ? null : password.orElse("").toCharArray());
      return store;
    } catch (IOException | GeneralSecurityException e) {
      throw new BadStore(
          e.getCause() instanceof UnrecoverableKeyException
              ? WRONG_PASSWORD
              : "is neither PEM, PKCS12 nor JKS. Check the path.");
    }
  }

  private static List<X509Certificate> certificatesOf(KeyStore store) {
    try {
      List<X509Certificate> all = new ArrayList<>();
      for (String alias : Collections.list(store.aliases())) {
        if (store.getCertificate(alias) instanceof X509Certificate certificate) {
          all.add(certificate);
        }
      }
      return List.copyOf(all);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("the store is open", e);
    }
  }

  private static Identity identityOf(KeyStore store, String password) {
    List<Identity> all = new ArrayList<>();
    try {
      for (String alias : Collections.list(store.aliases())) {
        if (store.getKey(alias, password.toCharArray()) instanceof PrivateKey key
            && store.getCertificateChain(alias) != null) {
          all.add(
              new Identity(
                  key,
                  Arrays.stream(store.getCertificateChain(alias))
                      .map(X509Certificate.class::cast)
                      .toList()));
        }
      }
    } catch (GeneralSecurityException e) {
      throw new BadStore(WRONG_PASSWORD);
    }
    if (all.size() != 1) {
      throw new BadStore(
          "holds %d private keys with a certificate. Give a store with one.".formatted(all.size()));
    }
    return all.get(0);
  }
}
