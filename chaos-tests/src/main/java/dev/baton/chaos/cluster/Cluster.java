package dev.baton.chaos.cluster;

import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.process.Log;
import dev.baton.chaos.proxy.ClickHouseProxy;
import dev.baton.chaos.proxy.Proxy;
import dev.baton.chaos.proxy.TcpProxy;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.Node.Role;
import dev.baton.v1.Source;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Nodes that share a configuration file, and reach a stack through proxies of this cluster's own.
 * By default they replicate the database that has the cluster's name. Closing it kills them, and
 * fails if one crashed, logged an error, or sent ZooKeeper what ClickHouse Keeper would refuse.
 */
public final class Cluster implements AutoCloseable {
  /** Short-lived nodes start much sooner without the optimizing compiler. */
  private static final String QUICK_START =
      "-XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:MetaspaceSize=128m -Xms64m -Xmx512m";

  private final Stack stack;
  private final String name;
  private final Path folder;
  private final Links links;
  private final List<Links> allLinks = new ArrayList<>();
  private final List<Node> nodes = new ArrayList<>();
  private final Map<String, String> settings = new TreeMap<>();
  private final Map<String, String> environment = new HashMap<>();
  private final Map<String, NamedSource> sources = new TreeMap<>();
  private final LogErrors errors = new LogErrors();
  private String jvmOptions = QUICK_START + ClassArchive.option();
  private @Nullable Caller caller;
  private int commands;

  /** Three stopped nodes: n1, n2 and n3. */
  public Cluster(Stack stack, String name) {
    this(stack, name, 3);
  }

  public Cluster(Stack stack, String name, int size) {
    this.stack = stack;
    this.name = name;
    folder = Folders.logs(name);
    links = newLinks();
    settings.putAll(stack.settings());
    settings.putAll(links.settings());
    settings.put("database.user", MySql.USER);
    settings.put("database.password", MySql.PASSWORD);
    settings.put("database.include.list", name);
    settings.put("clickhouse.server.user", ClickHouse.USER);
    settings.put("clickhouse.server.password", ClickHouse.PASSWORD);
    set("name", name);
    for (int i = 1; i <= size; i++) {
      addNode("n" + i);
    }
  }

  public Stack stack() {
    return stack;
  }

  public String name() {
    return name;
  }

  /** The proxies that the shared file names. */
  public Links links() {
    return links;
  }

  public Path configFile() {
    return folder.resolve("baton.yaml");
  }

  /** Sets a key in the shared file, for every later start. */
  public Cluster set(String key, String value) {
    settings.put(key, value);
    return writeConfig();
  }

  public Cluster unset(String key) {
    settings.remove(key);
    return writeConfig();
  }

  /** One of several sources, and the proxy through which the nodes reach it. */
  public record NamedSource(String name, MySql mysql, TcpProxy link) {}

  /**
   * Puts a source into the shared file, which then reads the stack's own only if it is added so.
   */
  public NamedSource addSource(String source, MySql mysql) {
    NamedSource added = new NamedSource(source, mysql, TcpProxy.before(mysql.server().address()));
    sources.put(source, added);
    set("sources." + source + ".database.hostname", added.link().address().toString());
    return added;
  }

  public void removeSource(String source) {
    Objects.requireNonNull(sources.remove(source)).link().close();
    settings.keySet().removeIf(key -> key.startsWith("sources." + source + "."));
    writeConfig();
  }

  /** Waits until a source has a leader that runs, and returns it. */
  public Node leaderOf(String source) {
    return node(
        of(
                source,
                await(
                    "a leader of " + source,
                    status -> running(of(source, status).getLeader()).isPresent()))
            .getLeader());
  }

  /** One of several sources, as a status has it. */
  public static Source of(String source, Status status) {
    return status.getSourcesList().stream()
        .filter(it -> it.getName().equals(source))
        .findFirst()
        .orElse(Source.getDefaultInstance());
  }

  /** As {@link #awaitCaughtUp()}, for one of several sources. */
  public Status awaitCaughtUp(String source) {
    MySql mysql = Objects.requireNonNull(sources.get(source)).mysql();
    String executed = mysql.position();
    return await(
        source + " to reach " + executed,
        status ->
            of(source, status).getState() == Status.State.RUNNING
                && isLevel(status, source + ":")
                && mysql.isSubset(executed, of(source, status).getPosition().getGtids()));
  }

  private static boolean isLevel(Status status, String prefix) {
    return status.getTablesList().stream()
        .filter(t -> t.getName().startsWith(prefix))
        .noneMatch(
            t -> t.getState() == Table.State.COPYING || t.getState() == Table.State.CATCHING_UP);
  }

  /** Sets an environment variable, for every later start. */
  public Cluster env(String variable, String value) {
    environment.put(variable, value);
    return this;
  }

  /** Has {@link Node#get} use HTTPS and a token. */
  public Cluster askWith(SSLContext tls, String token) {
    caller = new Caller(tls.getSocketFactory(), token);
    return this;
  }

  record Caller(SSLSocketFactory sockets, String token) {}

  Optional<Caller> caller() {
    return Optional.ofNullable(caller);
  }

  /** Runs the nodes with the launcher's own JVM options, as a user would. */
  public Cluster atFullSpeed() {
    jvmOptions = "";
    return this;
  }

  /** Allows the errors and stack traces in the logs in which this expression finds something. */
  public Cluster expectError(String regex) {
    errors.expect(regex);
    return this;
  }

  /** Adds a stopped node. */
  public Node addNode(String id) {
    boolean taken = nodes.stream().anyMatch(node -> node.id().equals(id));
    Node node =
        new Node(
            this, id, new Log(folder.resolve(id + (taken ? "-" + nodes.size() : "") + ".log")));
    nodes.add(node);
    return node;
  }

  public List<Node> nodes() {
    return List.copyOf(nodes);
  }

  public Node node(String id) {
    return nodes.stream()
        .filter(node -> node.id().equals(id))
        .findFirst()
        .orElseThrow(() -> new Failure("There is no node '" + id + "'"));
  }

  /** Starts the nodes that don't run, and waits only for a leader. */
  public Cluster launch() {
    nodes.stream().filter(node -> !node.isAlive()).forEach(Node::start);
    leader();
    return this;
  }

  /** Starts the nodes that don't run, and waits until all have joined and all tables stream. */
  public Cluster start() {
    launch();
    awaitMembers();
    awaitCaughtUp();
    await(
        "all tables to stream",
        status ->
            status.getTablesList().stream().allMatch(t -> t.getState() == Table.State.STREAMING));
    return this;
  }

  /** Stops the nodes with SIGTERM, the leader last, so that it has nobody to hand over to. */
  public void stop() {
    String leader = status().map(Status::getLeader).orElse("");
    nodes.stream()
        .filter(Node::isAlive)
        .sorted(Comparator.comparing(node -> node.id().equals(leader)))
        .forEach(Node::stop);
  }

  /** The status as the leader gives it; failing that, as any node does. */
  public Optional<Status> status() {
    nodes.forEach(Node::requireNoCrash);
    Optional<Status> hearsay = Optional.empty();
    for (Node node : nodes) {
      Optional<Status> said = node.status();
      // A follower names no leader if that was slow to answer it, so the others are asked too.
      if (said.filter(status -> running(status.getLeader()).isPresent()).isPresent()) {
        return said;
      }
      hearsay = hearsay.or(() -> said);
    }
    return hearsay;
  }

  /** Waits for a status that meets a condition. A failure shows the last one, and the logs. */
  public Status await(String what, Predicate<Status> condition) {
    try {
      return Await.value(what, Await.PATIENCE, () -> status().filter(condition));
    } catch (Failure e) {
      e.addSuppressed(new Failure(report()));
      throw e;
    }
  }

  /** Waits until a node that is neither dead nor frozen leads, and returns it. */
  public Node leader() {
    return node(await("a leader", status -> running(status.getLeader()).isPresent()).getLeader());
  }

  /** The running nodes that don't lead. */
  public List<Node> followers() {
    Node leader = leader();
    return nodes.stream().filter(node -> node.isAlive() && !node.equals(leader)).toList();
  }

  /** Waits until every node that is neither dead nor frozen answers, and is listed as live. */
  public Status awaitMembers() {
    return await(
        "all nodes to join",
        status ->
            nodes.stream()
                .filter(node -> running(node.id()).isPresent())
                .allMatch(
                    node -> liveNodes(status).contains(node.id()) && node.status().isPresent()));
  }

  /**
   * Waits until all that MySQL has committed by now is in ClickHouse, and no table is being copied
   * or catching up.
   */
  public Status awaitCaughtUp() {
    return sources.keySet().stream()
        .map(this::awaitCaughtUp)
        .reduce((earlier, later) -> later)
        .orElseGet(() -> awaitCaughtUp(stack.mysql()));
  }

  public Status awaitCaughtUp(MySql source) {
    String executed = source.position();
    return await(
        "the cluster to reach " + executed,
        status ->
            status.getState() == Status.State.RUNNING
                && isLevel(status, "")
                && source.isSubset(executed, status.getPosition().getGtids()));
  }

  /** The ids of the nodes that a status lists, but for those that are DOWN. */
  public static List<String> liveNodes(Status status) {
    return status.getNodesList().stream()
        .filter(node -> node.getRole() != Role.DOWN)
        .map(dev.baton.v1.Node::getId)
        .toList();
  }

  public Status awaitProblem(String code) {
    return await(
        "the problem " + code,
        status -> status.getProblemsList().stream().anyMatch(p -> p.getCode().equals(code)));
  }

  /** Waits until a replica takes the inserts, and returns the leader's proxy before it. */
  public ClickHouseProxy activeReplica() {
    Status status = await("an active replica", s -> activeIn(s).isPresent());
    return activeIn(status).orElseThrow();
  }

  /** The replicas that are up, but for those whose own address refuses the nodes. */
  public List<ClickHouse> reachableReplicas() {
    Set<Address> cut =
        links.replicas().stream()
            .filter(it -> !it.isOpen())
            .map(Proxy::upstream)
            .collect(Collectors.toSet());
    return stack.replicas().stream()
        .filter(
            it ->
                it.server().isUp() && !(stack.replicates() && cut.contains(it.server().address())))
        .toList();
  }

  /** The server that takes the inserts, in a layout without a load balancer. */
  public ClickHouse activeServer() {
    Address active = activeReplica().upstream();
    return stack.replicas().stream()
        .filter(it -> it.server().address().equals(active))
        .findFirst()
        .orElseThrow();
  }

  /** Runs a {@code baton} command, with {@code --config} added. */
  public Outcome baton(String... arguments) {
    return command(List.of("--config", configFile().toString()), arguments);
  }

  /** The same, and doesn't wait for it. */
  public Child startBaton(Log log, String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.addAll(List.of("--config", configFile().toString()));
    return Launcher.start("baton " + arguments[0], all, environment, log.file(), log.file());
  }

  Outcome command(List<String> whom, String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.addAll(whom);
    String command = "baton " + String.join(" ", arguments);
    Log out = new Log(folder.resolve("command-" + ++commands + ".out"));
    Log err = new Log(folder.resolve("command-" + commands + ".err"));
    int code =
        Launcher.start(command, all, environment, out.file(), err.file()).awaitExit(Await.PATIENCE);
    return new Outcome(command, code, out.text(), err.text());
  }

  /** The last status and the end of each node's log, for a person who looks into a failure. */
  public String report() {
    String status =
        nodes.stream()
            .flatMap(node -> node.status().map(s -> "Status of " + node + ":\n" + s).stream())
            .findFirst()
            .orElse("No node answers.\n");
    return status + nodes.stream().map(n -> n.log().tail()).collect(Collectors.joining("\n"));
  }

  @Override
  public void close() {
    try {
      nodes.forEach(Node::requireNoCrash);
    } finally {
      nodes.stream().filter(Node::isAlive).forEach(Node::kill);
      allLinks.forEach(Links::close);
      sources.values().forEach(source -> source.link().close());
    }
    List<String> findings = new ArrayList<>();
    for (Node node : nodes) {
      errors.in(node.log().text()).stream()
          .limit(3)
          .forEach(entry -> findings.add("Unexpected in " + node.log().file() + ":\n" + entry));
    }
    allLinks.stream()
        .flatMap(each -> each.keepers().stream())
        .flatMap(keeper -> keeper.violations().stream())
        .forEach(opcode -> findings.add("ClickHouse Keeper would refuse opcode " + opcode));
    if (!findings.isEmpty()) {
      throw new Failure(String.join("\n", findings));
    }
  }

  Links newLinks() {
    Links created = Links.before(stack);
    allLinks.add(created);
    return created;
  }

  Map<String, String> environment(Map<String, String> ofNode) {
    Map<String, String> all = new HashMap<>(environment);
    all.putAll(ofNode);
    all.merge("BATON_OPTS", jvmOptions, (own, defaults) -> defaults + " " + own);
    return all;
  }

  private Optional<Node> running(String id) {
    return nodes.stream()
        .filter(n -> n.id().equals(id) && n.isAlive() && !n.isFrozen())
        .findFirst();
  }

  private Optional<ClickHouseProxy> activeIn(Status status) {
    return allLinks.stream()
        .flatMap(each -> each.replicas().stream())
        .filter(
            proxy ->
                status.getReplicasList().stream()
                    .anyMatch(r -> r.getActive() && r.getUrl().startsWith(proxy.address().url())))
        .findFirst();
  }

  private Cluster writeConfig() {
    Folders.write(
        configFile(),
        settings.entrySet().stream()
            .map(entry -> entry.getKey() + ": '" + entry.getValue().replace("'", "''") + "'\n")
            .collect(Collectors.joining()));
    return this;
  }
}
