package dev.baton.chaos.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.process.Log;
import dev.baton.v1.ClusterGrpc;
import dev.baton.v1.Status;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/** One {@code baton run} process. It keeps its id, ports and log across restarts. */
public final class Node {
  private static final int HTTP_TIMEOUT_MS = 5000;

  private final Cluster cluster;
  private final String id;
  private final Log log;
  private final Address grpc = Address.free();
  private final Address http = Address.free();
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Map<String, String> environment = new HashMap<>();
  private Path checkout = Folders.root();
  private Path folder = Path.of(".");
  private @Nullable Links ownLinks;
  private volatile @Nullable Child child;

  Node(Cluster cluster, String id, Log log) {
    this.cluster = cluster;
    this.id = id;
    this.log = log;
    settings.put("grpc.port", Integer.toString(grpc.port()));
    settings.put("http.port", Integer.toString(http.port()));
  }

  public String id() {
    return id;
  }

  public Address grpc() {
    return grpc;
  }

  public Address http() {
    return http;
  }

  public Log log() {
    return log;
  }

  /** Overrides a key of the shared file, from this node's next start. */
  public Node set(String key, String value) {
    settings.put(key, value);
    return this;
  }

  /** Sets an environment variable, from this node's next start. */
  public Node env(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Sets the working directory, from this node's next start. */
  public Node workIn(Path folder) {
    this.folder = folder;
    return this;
  }

  /** Runs the product that is built in this folder of sources, from this node's next start. */
  public Node runFrom(Path checkout) {
    this.checkout = checkout;
    return this;
  }

  /** Runs a {@code baton} command that asks this node alone. */
  public Outcome baton(String... arguments) {
    return cluster.command(List.of("--node", grpc.toString()), arguments);
  }

  /** Calls it over gRPC, which spares the start of a command's JVM. */
  public <T> T call(Function<ClusterGrpc.ClusterBlockingStub, T> calls) {
    return call(Await.PATIENCE, calls);
  }

  public <T> T call(Duration deadline, Function<ClusterGrpc.ClusterBlockingStub, T> calls) {
    ManagedChannel channel =
        Grpc.newChannelBuilder(grpc.toString(), InsecureChannelCredentials.create()).build();
    try {
      return calls.apply(
          ClusterGrpc.newBlockingStub(channel)
              .withDeadlineAfter(deadline.toSeconds(), TimeUnit.SECONDS));
    } finally {
      channel.shutdownNow();
    }
  }

  /** Proxies that this node alone uses. The first call must come before its start. */
  public Links ownLinks() {
    if (ownLinks == null) {
      if (isAlive()) {
        throw new Failure(id + " already runs through the shared links");
      }
      ownLinks = cluster.newLinks();
      settings.putAll(ownLinks.settings());
    }
    return ownLinks;
  }

  /** The proxies that it goes through: its own, or else the cluster's. */
  public Links links() {
    return ownLinks == null ? cluster.links() : ownLinks;
  }

  /** Starts the process, and doesn't wait for it. */
  public void start() {
    if (isAlive()) {
      throw new Failure(id + " already runs");
    }
    List<String> arguments =
        new ArrayList<>(
            List.of("run", "--config", cluster.configFile().toString(), "--node-id", id));
    settings.forEach((key, value) -> arguments.addAll(List.of("--set", key + "=" + value)));
    child =
        Launcher.start(
            id,
            checkout,
            folder,
            arguments,
            cluster.environment(environment),
            log.file(),
            log.file());
  }

  /** Sends SIGTERM, waits, and fails unless it exits with 0. */
  public void stop() {
    int code = take().stop();
    if (code != 0) {
      throw new Failure(id + " exited with " + code + " on SIGTERM\n" + log.tail());
    }
  }

  /** Sends SIGKILL, and waits. */
  public void kill() {
    take().kill();
  }

  /** Sends SIGSTOP. */
  public void freeze() {
    process().freeze();
  }

  /** Sends SIGCONT. */
  public void thaw() {
    process().thaw();
  }

  /** Waits for a node that is expected to end by itself, and returns its exit code. */
  public int awaitExit() {
    return take().awaitExit(Await.PATIENCE);
  }

  public boolean isAlive() {
    Child current = child;
    return current != null && current.isAlive();
  }

  public boolean isFrozen() {
    Child current = child;
    return current != null && current.isFrozen();
  }

  public long pid() {
    return process().pid();
  }

  public Duration cpuTime() {
    return process().cpuTime();
  }

  public long residentMebibytes() {
    return fromProc("VmRSS") >> 10;
  }

  public long peakResidentMebibytes() {
    return fromProc("VmHWM") >> 10;
  }

  public long threads() {
    return fromProc("Threads");
  }

  /** One series of a metric, named with its labels; or, named without, the sum of all. */
  public double metric(String name) {
    return get("/metrics")
        .orElseThrow(() -> new Failure(id + " doesn't serve its metrics"))
        .lines()
        .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
        .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)))
        .reduce(Double::sum)
        .orElseThrow(() -> new Failure(id + " has no metric " + name));
  }

  /** What it says at {@code /cluster}, if it answers. */
  public Optional<Status> status() {
    return get("/cluster").map(this::parse);
  }

  /** The body of an HTTP page, if the node answers with 200. */
  public Optional<String> get(String path) {
    if (!isAlive() || isFrozen()) {
      return Optional.empty();
    }
    try {
      Cluster.Caller caller = cluster.caller().orElse(null);
      URI url = URI.create((caller == null ? http.url() : "https://" + http) + path);
      HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection(Proxy.NO_PROXY);
      if (caller != null) {
        ((HttpsURLConnection) connection).setSSLSocketFactory(caller.sockets());
        connection.setRequestProperty("Authorization", "Bearer " + caller.token());
      }
      connection.setConnectTimeout(HTTP_TIMEOUT_MS);
      connection.setReadTimeout(HTTP_TIMEOUT_MS);
      try (InputStream body = connection.getInputStream()) {
        return Optional.of(new String(body.readAllBytes(), UTF_8));
      }
    } catch (IOException noAnswer) {
      return Optional.empty();
    }
  }

  /** Fails if the process has ended without being told to. */
  public void requireNoCrash() {
    Child current = child;
    if (current != null) {
      current.requireAlive();
    }
  }

  private long fromProc(String field) {
    String status = new Log(Path.of("/proc", Long.toString(pid()), "status")).text();
    Matcher number = Pattern.compile(field + ":\\s*(\\d+)").matcher(status);
    if (!number.find()) {
      throw new Failure("A node's memory is read from /proc. Run this on Linux.");
    }
    return Long.parseLong(number.group(1));
  }

  private Status parse(String json) {
    try {
      Status.Builder status = Status.newBuilder();
      JsonFormat.parser().merge(json, status);
      return status.build();
    } catch (InvalidProtocolBufferException e) {
      throw new Failure(id + " answered /cluster with " + json, e);
    }
  }

  private Child process() {
    Child current = child;
    if (current == null) {
      throw new Failure(id + " doesn't run");
    }
    return current;
  }

  /** The process, whose end is no longer a surprise. */
  private Child take() {
    Child current = process();
    child = null;
    return current;
  }

  @Override
  public String toString() {
    return id;
  }
}
