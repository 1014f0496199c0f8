package dev.baton.coordinator.election;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Keeper's tree in one row, for nodes that can reach only ClickHouse. Each write is a
 * compare-and-set of all of it.
 *
 * <p>A session is a <b>lease</b>: a node whose version each write of its owner raises. Whoever sees
 * it stand still for the session's timeout removes it and its ephemeral nodes. So no two clocks are
 * compared.
 */
final class RowTree implements Tree {
  private static final Duration POLL = Duration.ofMillis(250);
  private static final String LEASES = "/leases/";
  private static final int RENEWALS_PER_TIMEOUT = 3;

  /** A swap is mostly lost to the renewal of another lease, which changes no move. */
  private static final int ATTEMPTS = 3;

  private record Sighting(int version, Duration since) {}

  private final ElectionRow row;
  private final Duration timeout;
  private final Supplier<Duration> clock;
  private final LongSupplier random;
  private final Map<Long, Sighting> leases = new HashMap<>();

  private ElectionRow.Value value = new ElectionRow.Value(0, "", 0);
  private SortedMap<String, Node> nodes = new TreeMap<>();
  private long session;
  private int linkChanges;
  private boolean failing;

  RowTree(ElectionRow row, Duration timeout, Supplier<Duration> clock, LongSupplier random) {
    this.row = row;
    this.timeout = timeout;
    this.clock = clock;
    this.random = random;
    session = newSession();
  }

  @Override
  public void start() {}

  @Override
  public void refresh() throws IOException {
    take(row::read);
    if (!expired().isEmpty() || hasStoodFor(session, timeout.dividedBy(RENEWALS_PER_TIMEOUT))) {
      write(List.of());
    }
  }

  @Override
  public int linkChanges() {
    return linkChanges;
  }

  @Override
  public long session() {
    return session;
  }

  @Override
  public Optional<Node> read(String path) {
    return Optional.ofNullable(nodes.get(path));
  }

  @Override
  public Optional<List<String>> children(String path) {
    String prefix = path + "/";
    return read(path)
        .map(
            parent ->
                nodes.keySet().stream()
                    .filter(it -> it.startsWith(prefix) && it.indexOf('/', prefix.length()) < 0)
                    .map(it -> it.substring(prefix.length()))
                    .toList());
  }

  @Override
  public boolean write(List<Op> operations) throws IOException {
    long own = session;
    for (int attempt = 0; attempt < ATTEMPTS && session == own; attempt++) {
      SortedMap<String, Node> next = new TreeMap<>(nodes);
      if (!operations.stream().allMatch(operation -> apply(operation, next))) {
        return false;
      }
      Set<Long> expired = expired();
      next.values().removeIf(node -> expired.contains(node.session()));
      if (next.values().stream().anyMatch(node -> node.session() == own)) {
        next.merge(
            LEASES + own,
            new Node(new Fields(), 0, own, value.nowMillis()),
            (old, fresh) -> raised(old, fresh.fields()));
      }
      if (swap(next)) {
        return true;
      }
    }
    return false;
  }

  /** ClickHouse's grants protect it. */
  @Override
  public void protect(String path) {}

  @Override
  public Duration pollInterval() {
    return POLL;
  }

  @Override
  public Problem problem(IOException failure) {
    return Problem.of(
        Code.KEEPER_UNREACHABLE,
        "%s can't be used: %s".formatted(row, failure.getMessage()),
        "Check ClickHouse, and the Keeper that it uses.");
  }

  @Override
  public void close() {
    long own = session;
    try {
      for (int attempt = 0; attempt < ATTEMPTS && leases.containsKey(own); attempt++) {
        SortedMap<String, Node> next = new TreeMap<>(nodes);
        next.values().removeIf(node -> node.session() == own);
        swap(next);
      }
    } catch (IOException e) {
      // The lease then ends by itself.
    }
  }

  @Override
  public String toString() {
    return row.toString();
  }

  private boolean apply(Op operation, SortedMap<String, Node> tree) {
    if (operation instanceof Create create) {
      String parent = create.path().substring(0, create.path().lastIndexOf('/'));
      long owner = create.mode() == Mode.EPHEMERAL ? session : 0;
      return (parent.isEmpty() || tree.containsKey(parent))
          && tree.putIfAbsent(
                  create.path(), new Node(create.content(), 0, owner, value.nowMillis()))
              == null;
    }
    if (operation instanceof Update update) {
      Node old = tree.get(update.path());
      if (old == null || (update.version() != -1 && update.version() != old.version())) {
        return false;
      }
      tree.put(update.path(), raised(old, update.content()));
      return true;
    }
    return tree.remove(((Delete) operation).path()) != null;
  }

  private Node raised(Node old, Fields content) {
    return new Node(
        content, (old.version() + 1) & Integer.MAX_VALUE, old.session(), value.nowMillis());
  }

  private boolean swap(SortedMap<String, Node> next) throws IOException {
    String text = text(next);
    take(() -> row.swap(value.revision(), text));
    return value.text().equals(text);
  }

  private interface Request {
    ElectionRow.Value send() throws IOException;
  }

  private void take(Request request) throws IOException {
    ElectionRow.Value found;
    try {
      found = request.send();
    } catch (IOException e) {
      failing = true;
      throw e;
    }
    if (!found.text().equals(value.text())) {
      nodes = parse(found.text());
    }
    value = found;
    if (leases.containsKey(session) && !nodes.containsKey(LEASES + session)) {
      session = newSession();
    }
    Map<Long, Sighting> before = new HashMap<>(leases);
    leases.clear();
    nodes.forEach(
        (path, node) -> {
          if (path.startsWith(LEASES)) {
            Sighting last = before.get(node.session());
            // What cut this node off may have kept the others from renewing.
            boolean stands =
                last != null
                    && last.version() == node.version()
                    && (!failing || node.session() == session);
            leases.put(node.session(), stands ? last : new Sighting(node.version(), clock.get()));
          }
        });
    linkChanges += failing ? 1 : 0;
    failing = false;
  }

  private Set<Long> expired() {
    return leases.keySet().stream()
        .filter(other -> other != session && hasStoodFor(other, timeout))
        .collect(Collectors.toSet());
  }

  private boolean hasStoodFor(long owner, Duration time) {
    Sighting lease = leases.get(owner);
    return lease != null && clock.get().minus(lease.since()).compareTo(time) >= 0;
  }

  /** Never 0. */
  private long newSession() {
    return random.getAsLong() | 1;
  }

  /** A stored format: a line for each node, with its path, version, session, time and content. */
  private static String text(SortedMap<String, Node> tree) {
    StringBuilder text = new StringBuilder();
    tree.forEach(
        (path, node) ->
            text.append(
                    String.join(
                        " ",
                        path,
                        Integer.toString(node.version()),
                        Long.toString(node.session()),
                        Long.toString(node.writtenMillis()),
                        new String(node.fields().bytes(), UTF_8).replace('\n', '&')))
                .append('\n'));
    return text.toString();
  }

  private static SortedMap<String, Node> parse(String text) throws IOException {
    SortedMap<String, Node> tree = new TreeMap<>();
    for (String line : text.lines().toList()) {
      String[] parts = line.split(" ", 5);
      try {
        tree.put(
            parts[0],
            new Node(
                Fields.parse(parts[4].replace('&', '\n').getBytes(UTF_8)),
                Integer.parseInt(parts[1]),
                Long.parseLong(parts[2]),
                Long.parseLong(parts[3])));
      } catch (NumberFormatException | ArrayIndexOutOfBoundsException e) {
        throw new IOException("Baton did not write it. Delete it, which loses nothing", e);
      }
    }
    return tree;
  }
}
