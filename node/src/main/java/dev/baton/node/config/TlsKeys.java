package dev.baton.node.config;

import dev.baton.node.tls.BadStore;
import dev.baton.node.tls.Identity;
import dev.baton.node.tls.Stores;
import dev.baton.node.tls.Tls;
import dev.baton.node.tls.Tls.Mode;
import java.net.URI;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads one link's TLS. All links have the same keys, each below its own prefix. */
record TlsKeys(Values values, String prefix) {
  private static final String MODE = "mode";
  private static final String TRUSTSTORE = "truststore";
  private static final String KEYSTORE = "keystore";
  private static final String KEY = "key";

  static Tls mysql(Values values) {
    TlsKeys keys = new TlsKeys(values, "database.ssl");
    return keys.read(values.choice(Key.SOURCE_SSL_MODE, Mode.class), true);
  }

  static Tls clickHouse(Values values) {
    TlsKeys keys = new TlsKeys(values, "clickhouse.ssl");
    return keys.read(keys.mode("required", "verify_ca", "verify_identity"), true);
  }

  /** A URL that stayed plain would carry the password in the open, unnoticed. */
  static void requireHttps(Values values, Key key, List<URI> urls) {
    if (new TlsKeys(values, "clickhouse.ssl").anySet()
        && urls.stream().anyMatch(url -> !url.getScheme().equals("https"))) {
      values.reject(key, "has a URL without TLS, though clickhouse.ssl is set. Write https://.");
    }
  }

  static Optional<Tls> keeper(Values values) {
    TlsKeys keys = new TlsKeys(values, "keeper.ssl");
    Mode mode = keys.mode("disabled", "required", "verify_ca", "verify_identity");
    if (mode == Mode.DISABLED && keys.anySet() && !keys.isSet(MODE)) {
      values.reject(Key.KEEPER_SSL_MODE, "is missing, so TLS is off. Set it to verify_identity.");
    }
    return mode == Mode.DISABLED ? Optional.empty() : Optional.of(keys.read(mode, true));
  }

  /** A command shows a certificate only where it must: the node's key may be closed to its user. */
  static Optional<Tls> api(Values values, boolean serving) {
    TlsKeys keys = new TlsKeys(values, "api.tls");
    boolean mutual = values.flag(Key.API_CLIENT_AUTH);
    if (!mutual && !keys.anySet()) {
      return Optional.empty();
    }
    if (serving && !keys.isSet(KEYSTORE)) {
      values.reject(Key.API_KEYSTORE, "is missing. Set it to this node's certificate and key.");
    }
    if (serving && mutual && !keys.isSet(TRUSTSTORE)) {
      values.reject(
          Key.API_TRUSTSTORE,
          "is missing, so any public certificate would be let in. Set it to your own authority.");
    }
    return Optional.of(keys.read(keys.mode("verify_ca", "verify_identity"), serving || mutual));
  }

  private Tls read(Mode mode, boolean withIdentity) {
    if (mode == Mode.DISABLED) {
      return new Tls(mode, List.of(), Optional.empty());
    }
    if (!mode.verifies() && isSet(TRUSTSTORE)) {
      values
          .findings()
          .warn(
              "%s is not used, so any server is trusted. Set %s to verify_identity."
                  .formatted(key(TRUSTSTORE), key(MODE)));
    }
    if (mode == Mode.VERIFY_CA && !isSet(TRUSTSTORE)) {
      values
          .findings()
          .warn(
              "%s=verify_ca takes any name from any authority that the JVM trusts. Set %s."
                  .formatted(key(MODE), key(TRUSTSTORE)));
    }
    return new Tls(
        mode,
        mode.verifies() ? authorities() : List.of(),
        withIdentity ? identity() : Optional.empty());
  }

  private List<X509Certificate> authorities() {
    return load(TRUSTSTORE, file -> Stores.authorities(file, password(TRUSTSTORE)))
        .orElse(List.of());
  }

  private Optional<Identity> identity() {
    if (isSet(KEY) && !isSet(KEYSTORE)) {
      values.reject(key(KEYSTORE), "is missing. Set it to the certificate of " + key(KEY) + ".");
    }
    Optional<byte[]> keyFile = load(KEY, file -> file);
    return isSet(KEY) && keyFile.isEmpty()
        ? Optional.empty()
        : load(KEYSTORE, file -> Stores.identity(file, keyFile, password(KEYSTORE)));
  }

  private <T> Optional<T> load(String name, Function<byte[], T> parser) {
    try {
      return values.file(key(name)).map(parser);
    } catch (BadStore e) {
      values.reject(key(name), String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  private Optional<String> password(String store) {
    return values.secret(key(store + ".password")).map(Secret::reveal).filter(it -> !it.isEmpty());
  }

  private Mode mode(String... choices) {
    return Mode.valueOf(values.choice(key(MODE), choices).toUpperCase(Locale.ROOT));
  }

  private boolean anySet() {
    return Stream.of(MODE, TRUSTSTORE, KEYSTORE, KEY).anyMatch(this::isSet);
  }

  private boolean isSet(String name) {
    return values.secret(key(name)).filter(text -> !text.reveal().isBlank()).isPresent();
  }

  private Key key(String name) {
    return Key.named(prefix + "." + name).orElseThrow();
  }
}
