package dev.baton.coordinator.election;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;

/**
 * Curator, kept to the requests that ClickHouse Keeper understands. Every write is a multi, since
 * Curator sends a lone create as create2. Every read leaves a watch.
 */
final class Keeper implements Tree {
  private final String connect;
  private final CuratorFramework client;
  private final Watcher watcher;
  private final Optional<List<ACL>> owner;
  private final AtomicInteger linkChanges = new AtomicInteger();
  private volatile boolean connected;

  /** Runs {@code onChange} whenever the link, or anything that was read, may have changed. */
  Keeper(
      Ensemble ensemble, Duration sessionTimeout, Duration connectionTimeout, Runnable onChange) {
    connect = ensemble.connect();
    ZKClientConfig config = new ZKClientConfig();
    // Otherwise a reconnect sends setWatches.
    config.setProperty(ZKClientConfig.DISABLE_AUTO_WATCH_RESET, "true");
    config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
    ensemble.tls().ifPresent(tls -> KeeperAccess.encrypt(config, tls));
    CuratorFrameworkFactory.Builder builder = CuratorFrameworkFactory.builder();
    ensemble
        .auth()
        .ifPresent(auth -> builder.authorization(KeeperAccess.SCHEME, auth.getBytes(UTF_8)));
    owner = ensemble.auth().map(KeeperAccess::only);
    watcher = event -> onChange.run();
    client =
        builder
            .connectString(ensemble.connect())
            .sessionTimeoutMs(millis(sessionTimeout))
            .connectionTimeoutMs(millis(connectionTimeout))
            .retryPolicy(new RetryNTimes(0, 0))
            .ensembleTracker(false)
            .dontUseContainerParents()
            .zookeeperFactory(
                (hosts, timeout, events, readOnly) ->
                    new ZooKeeper(hosts, timeout, events, readOnly, config))
            .build();
    client
        .getConnectionStateListenable()
        .addListener(
            (source, state) -> {
              linkChanges.incrementAndGet();
              connected = state.isConnected();
              onChange.run();
            });
  }

  static Problem unreachable(String connect, String why) {
    return Problem.of(
        Code.KEEPER_UNREACHABLE,
        "Keeper at " + connect + " can't be used: " + why,
        "Check keeper.connect and keeper.ssl, and that a majority of its servers are up.");
  }

  static Problem problem(String connect, IOException failure) {
    return failure instanceof KeeperAccess.Denied denied
        ? KeeperAccess.denied(connect, denied)
        : unreachable(connect, String.valueOf(failure.getMessage()));
  }

  @Override
  public Problem problem(IOException failure) {
    return problem(connect, failure);
  }

  @Override
  public void start() {
    client.start();
  }

  boolean connected() {
    return connected;
  }

  @Override
  public void refresh() throws IOException {
    if (!connected) {
      throw new IOException("there is no connection");
    }
  }

  @Override
  public int linkChanges() {
    return linkChanges.get();
  }

  @Override
  public long session() throws IOException {
    return call(() -> client.getZookeeperClient().getZooKeeper().getSessionId());
  }

  @Override
  public Optional<Node> read(String path) throws IOException {
    return call(
        () -> {
          Stat stat = new Stat();
          try {
            byte[] data = client.getData().storingStatIn(stat).usingWatcher(watcher).forPath(path);
            return Optional.of(
                new Node(
                    Fields.parse(data),
                    stat.getVersion(),
                    stat.getEphemeralOwner(),
                    stat.getMtime()));
          } catch (KeeperException.NoNodeException absent) {
            return Optional.empty();
          }
        });
  }

  @Override
  public Optional<List<String>> children(String path) throws IOException {
    return call(
        () -> {
          try {
            List<String> names = client.getChildren().usingWatcher(watcher).forPath(path);
            return Optional.of(names.stream().sorted().toList());
          } catch (KeeperException.NoNodeException absent) {
            return Optional.empty();
          }
        });
  }

  @Override
  public boolean write(List<Op> operations) throws IOException {
    return call(
        () -> {
          try {
            List<CuratorOp> requests = new ArrayList<>();
            for (Op operation : operations) {
              requests.add(request(operation));
            }
            client.transaction().forOperations(requests);
            return true;
          } catch (KeeperException.NodeExistsException
              | KeeperException.NoNodeException
              | KeeperException.BadVersionException lost) {
            return false;
          }
        });
  }

  private CuratorOp request(Op operation) throws Exception {
    if (operation instanceof Create create) {
      return client
          .transactionOp()
          .create()
          .withMode(create.mode() == Mode.EPHEMERAL ? CreateMode.EPHEMERAL : CreateMode.PERSISTENT)
          .withACL(
              owner.filter(acl -> create.mode() != Mode.SHARED).orElse(ZooDefs.Ids.OPEN_ACL_UNSAFE))
          .forPath(create.path(), create.content().bytes());
    }
    if (operation instanceof Update update) {
      return client
          .transactionOp()
          .setData()
          .withVersion(update.version())
          .forPath(update.path(), update.content().bytes());
    }
    return client.transactionOp().delete().forPath(((Delete) operation).path());
  }

  @Override
  public void protect(String path) throws IOException {
    if (owner.isPresent()) {
      call(() -> client.setACL().withACL(owner.get()).forPath(path));
    }
  }

  @Override
  public Duration pollInterval() {
    return Duration.ZERO;
  }

  @Override
  public String toString() {
    return "Keeper at " + connect;
  }

  @Override
  public void close() {
    client.close();
  }

  // Curator declares Exception on everything.
  private static <T> T call(Callable<T> request) throws IOException {
    try {
      return request.call();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    } catch (KeeperException.ConnectionLossException e) {
      throw new IOException("the connection was lost", e);
    } catch (KeeperException.NoAuthException e) {
      throw new KeeperAccess.Denied(e);
    } catch (KeeperException.SessionExpiredException e) {
      throw new IOException("the session expired", e);
    } catch (Exception e) {
      throw new IOException(e.getMessage() == null ? e.toString() : e.getMessage(), e);
    }
  }

  private static int millis(Duration duration) {
    return (int) Math.min(duration.toMillis(), Integer.MAX_VALUE);
  }
}
