package dev.baton.coordinator.election;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.jspecify.annotations.Nullable;

/** An {@link Ensemble}'s TLS and password, in the forms that ZooKeeper's client takes. */
public final class KeeperAccess implements Supplier<SSLContext> {
  static final String SCHEME = "digest";

  /** The client takes only the name of a class that supplies it. A process has one ensemble. */
  private static volatile @Nullable SSLContext context;

  /** A node's ACL keeps this session out. */
  static final class Denied extends IOException {
    private static final long serialVersionUID = 1;

    Denied(Exception cause) {
      super("the cluster's nodes there belong to another user or password", cause);
    }
  }

  @Override
  public SSLContext get() {
    return Objects.requireNonNull(context);
  }

  static void encrypt(ZKClientConfig config, Ensemble.Encryption tls) {
    context = tls.context();
    config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
    config.setProperty(
        ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
    config.setProperty("zookeeper.ssl.context.supplier.class", KeeperAccess.class.getName());
  }

  /**
   * All rights for one password. ZooKeeper's shorthand for "the creator" would also let in whoever
   * shows the same client certificate.
   */
  static List<ACL> only(String auth) {
    try {
      byte[] hash = MessageDigest.getInstance("SHA-1").digest(auth.getBytes(UTF_8));
      String id =
          auth.substring(0, auth.indexOf(':') + 1) + Base64.getEncoder().encodeToString(hash);
      // ZooKeeper asks the list whether it holds null, which List.of answers with an exception.
      return Arrays.asList(new ACL(ZooDefs.Perms.ALL, new Id(SCHEME, id)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-1", e);
    }
  }

  static Problem denied(String connect, Denied why) {
    return Problem.of(
        Code.ACCESS_DENIED,
        "Keeper at " + connect + " refuses Baton: " + why.getMessage(),
        "Set keeper.auth to the user:password that the cluster first ran with.");
  }
}
