package dev.baton.node.mysql;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.Address;
import dev.baton.node.config.Secret;
import dev.baton.node.config.SourceSettings;
import dev.baton.node.source.Source;
import dev.baton.node.source.SourceLookup;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.source.TransactionId;
import dev.baton.node.util.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The MySQL or MariaDB servers of one replica set: watches them, and chooses the one to read. */
public final class MySqlSource implements Source, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MySqlSource.class);
  private static final Duration PROBE_EVERY = Duration.ofSeconds(1);

  private static final Pattern PLACE = Pattern.compile("\\s*([^@]+\\.\\d+):(\\d{1,18})\\s*");
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  /**
   * The last transactions that a server was seen to gain, and when; at first none, and the start.
   */
  public record Advance(SourcePosition gained, long nanos) {}

  /** A server with what it said just now. */
  public record Choice(MySqlServer server, ServerState state, Advance advance) {
    private Choice(MySqlServer server, ServerState state) {
      this(server, state, server.advance());
    }
  }

  private final SourceSettings settings;
  private final List<MySqlServer> servers;
  private final List<Thread> probes = new ArrayList<>();
  private volatile Supplier<Set<TableId>> replicated = Set::of;

  /**
   * Whether the stream goes by offsets, so that servers must tell theirs even once they have GTIDs.
   */
  private volatile boolean offsets;

  public MySqlSource(SourceSettings settings, Predicate<TableId> captured) {
    long now = System.nanoTime();
    this.settings = settings;
    this.servers =
        settings.servers().stream()
            .map(
                address ->
                    new MySqlServer(
                        address, settings, captured, () -> replicated.get(), () -> offsets, now))
            .toList();
  }

  public SourceSettings settings() {
    return settings;
  }

  @Override
  public Secret hashSalt() {
    return settings().hashSalt();
  }

  /** From now on, no server is used whose filters leave out one of these tables. */
  public void requireTables(Supplier<Set<TableId>> streamed) {
    replicated = streamed;
  }

  public List<MySqlServer> servers() {
    return servers;
  }

  public MySqlServer server(Address address) {
    return servers.stream().filter(it -> it.address().equals(address)).findFirst().orElseThrow();
  }

  @Override
  public SourcePosition parse(String text) {
    return GtidSet.parse(text);
  }

  @Override
  public TransactionId parseTransaction(String text) {
    Matcher place = PLACE.matcher(text);
    return place.matches()
        ? exactly(place)
            .transaction()
            .orElseThrow(
                () -> new IllegalArgumentException("No transaction begins at " + text + "."))
        : Gtid.parse(text);
  }

  @Override
  public SourcePosition resolve(String text) {
    Matcher place = PLACE.matcher(text);
    return place.matches() ? exactly(place).before() : parse(text);
  }

  /**
   * All before the transaction that is under way at a place in the best server's binlog. Throws
   * {@link IllegalArgumentException} if there is no such place.
   */
  public GtidSet before(String file, long offset) {
    return find(file, offset).before();
  }

  private Flavor.Located exactly(Matcher place) {
    Flavor.Located found = find(place.group(1), Long.parseLong(place.group(2)));
    if (!found.exact()) {
      throw new IllegalArgumentException(
          "%s is within %s. Name the offset at which a transaction begins."
              .formatted(
                  place.group().strip(),
                  found.transaction().map(it -> "the transaction " + it).orElse("an event")));
    }
    return found;
  }

  private Flavor.Located find(String file, long offset) {
    return choose(empty())
        .server()
        .ask(TIMEOUT, connection -> MySqlServer.flavor(connection).find(connection, file, offset));
  }

  @Override
  public SourcePosition touchedAt(Position position) {
    return GtidSet.touchedAt(position);
  }

  @Override
  public SourceLookup lookup(SourcePosition needed) {
    return new MySqlLookup(this, needed);
  }

  /**
   * Begins to watch the servers, and tells if only a person can make any of them usable. One that
   * is down is waited for, and one bad standby must not keep a node from coming back.
   */
  public Optional<Problem> start() {
    List<Problem> problems = new ArrayList<>();
    ask(servers, problems);
    problems.removeIf(problem -> problem.code().severity() != Code.Severity.HALTED);

    for (MySqlServer server : servers) {
      probes.add(Threads.repeat("mysql", () -> PROBE_EVERY, () -> probe(server)));
    }
    if (problems.size() == servers.size()) {
      return Optional.of(problems.get(0));
    }
    problems.forEach(problem -> LOG.warn("Going on with the other servers: {}", problem));
    return Optional.empty();
  }

  private void probe(MySqlServer server) {
    try {
      server.survey();
      server.last().ifPresent(state -> openMemoryTables(new Choice(server, state)));
    } catch (ProblemException e) {
      // The server keeps it as its fault, for the status.
      LOG.trace("A probe failed: {}", e.problem());
    }
  }

  /**
   * Tells whether they were opened after the server's answer. A replica would log an errant
   * transaction for that, so there it is done only if it is the only server.
   */
  private boolean openMemoryTables(Choice choice) {
    return (choice.state().role() == ServerState.Role.PRIMARY || servers.size() == 1)
        && choice.server().openMemoryTables() - choice.state().nanos() > 0;
  }

  /** Why no server had new transactions to give when it was last asked. */
  public Optional<Problem> outage() {
    List<Choice> answers = lastAnswers();
    ServerState.Role best =
        answers.stream().map(it -> it.state().role()).max(Comparator.naturalOrder()).orElse(null);
    if (best != null && best.rank() >= ServerState.Role.REPLICA.rank()) {
      return Optional.empty();
    }
    return servers.stream()
        .flatMap(server -> server.fault().stream())
        .findFirst()
        .or(
            () ->
                best == ServerState.Role.STRANDED
                    ? Optional.of(stranded(answers.get(0).server()))
                    : Optional.empty());
  }

  @Override
  public boolean seemsToLack(SourcePosition needed) {
    return new ServerRanking(lastAnswers(), needed, List.of()).lacks();
  }

  /** That of the best server that answered last. */
  public Optional<Retention> retention() {
    return lastBest(empty()).map(best -> best.server().retention());
  }

  /** Whether some of these transactions are gone for good with a server that was replaced. */
  public boolean lacks(SourcePosition gtids) {
    return askAll(gtids).lacks();
  }

  /** The best of the servers by their last answers, among those that have all of {@code needed}. */
  public Optional<Choice> lastBest(SourcePosition needed) {
    return new ServerRanking(lastAnswers(), needed, List.of()).best();
  }

  /**
   * The best server that has all of {@code needed}, asked just now. Servers that failed their last
   * probe are asked only if no other will do, since each may cost a time-out.
   */
  public Choice choose(SourcePosition needed) {
    return askAll(needed).require();
  }

  @Override
  public SourcePosition executedSince(Position position) {
    Choice best = requireNamesAlike(choose(GtidSet.touchedAt(position)), position);
    return (openMemoryTables(best) ? best.server().refresh() : best.state()).executed();
  }

  /** As {@link #choose}, among the servers that still have the binlog that follows a position. */
  public Choice chooseToStream(Position position) {
    GtidSet complete = GtidSet.parse(position.complete());
    offsets = complete.hasOffsets();
    return requireNamesAlike(
        askAll(GtidSet.touchedAt(position)).requireStreamable(complete), position);
  }

  /** No server tells which of its transactions without a GTID follow a position of GTIDs. */
  private static Choice requireNamesAlike(Choice choice, Position position) {
    if (!choice.state().gtids() && !GtidSet.parse(position.complete()).hasOffsets()) {
      throw new ProblemException(
          Code.SOURCE_LACKS_TRANSACTIONS,
          "MySQL at %s no longer has gtid_mode=ON, so it can't find Baton's position, which consists of GTIDs"
              .formatted(choice.server().address()),
          "If it has logged no transaction without a GTID since, set it to ON again. Otherwise run \"baton resync --all\".");
    }
    return choice;
  }

  /** Why a snapshot that is taken now may not be of the source as it will stay. */
  public Optional<String> whyUnsettled() {
    ServerRanking ranking = askAll(empty());
    if (ranking.answers().stream().filter(it -> it.state().primary()).count() > 1) {
      return Optional.of("only one server takes writes");
    }
    return ranking.require().server().ask(TIMEOUT, UnloggedWriters::areActive)
        ? Optional.of("no session writes with the binlog off")
        : Optional.empty();
  }

  @Override
  public void close() {
    probes.forEach(Thread::interrupt);
  }

  /** All that the servers of these UUIDs have executed; empty unless each of them answers. */
  public Optional<SourcePosition> executedOn(Set<String> uuids) {
    Map<String, SourcePosition> executed = new HashMap<>();
    for (Choice answer : ask(servers, new ArrayList<>())) {
      executed.put(answer.state().uuid(), answer.state().executed());
    }
    return executed.keySet().containsAll(uuids)
        ? uuids.stream().map(executed::get).reduce(SourcePosition::merge)
        : Optional.empty();
  }

  public static boolean hasOffsetsAndGtids(SourcePosition position) {
    GtidSet set = (GtidSet) position;
    return set.hasOffsets() && set.withoutOffsets().count() > 0;
  }

  /** The same point by its GTIDs alone, unless a transaction that has none is begun or prepared. */
  public static Optional<Position> withoutOffsets(Position position) {
    if (!position.partial().isEmpty() || GtidSet.parse(position.prepared()).hasOffsets()) {
      return Optional.empty();
    }
    return Optional.of(
        new Position(
            GtidSet.parse(position.complete()).withoutOffsets().toString(),
            "",
            0,
            position.prepared(),
            position.fingerprints().stream()
                .filter(it -> !BinlogOffset.isOrigin(it.origin()))
                .toList()));
  }

  public static ProblemException purged(MySqlServer server, String what) {
    return new ProblemException(
        Code.BINLOG_PURGED,
        "MySQL at %s no longer has %s".formatted(server.address(), what),
        "Run \"baton resync --all\", and raise %s.".formatted(server.retention().setting()));
  }

  public static ProblemException lacking(String message) {
    return new ProblemException(
        Code.SOURCE_LACKS_TRANSACTIONS,
        message,
        "Make a server that has what Baton has applied the primary, or run \"baton resync --all\" to make ClickHouse equal to this one.");
  }

  private static Problem stranded(MySqlServer server) {
    return Problem.of(
        Code.SOURCE_UNREACHABLE,
        "MySQL at %s is a replica that has stopped replicating".formatted(server.address()),
        "See SHOW REPLICA STATUS there, and start it again. Baton goes on by itself.");
  }

  private List<Choice> lastAnswers() {
    return servers.stream()
        .flatMap(server -> server.last().map(state -> new Choice(server, state)).stream())
        .toList();
  }

  private ServerRanking askAll(SourcePosition needed) {
    if (((GtidSet) needed).hasOffsets()) {
      offsets = true;
    }
    Map<Boolean, List<MySqlServer>> byHealth =
        servers.stream().collect(Collectors.partitioningBy(server -> server.last().isPresent()));
    List<MySqlServer> failing = byHealth.getOrDefault(false, List.of());
    List<Problem> problems = new ArrayList<>();
    List<Choice> answers = ask(byHealth.getOrDefault(true, List.of()), problems);
    ServerRanking ranking = new ServerRanking(answers, needed, problems);
    if (ranking.best().isPresent()) {
      failing.forEach(server -> server.fault().ifPresent(problems::add));
      return ranking;
    }
    answers.addAll(ask(failing, problems));
    if (ranking.best().isEmpty()) {
      // The binlog shows a transaction a moment before gtid_executed does.
      answers.replaceAll(answer -> afterWaiting(answer.server(), needed));
    }
    return ranking;
  }

  private static Choice afterWaiting(MySqlServer server, SourcePosition needed) {
    return server.ask(
        TIMEOUT,
        connection -> {
          // Offsets count as soon as they are logged.
          boolean unused =
              ((GtidSet) needed).hasOffsets() || MySqlServer.awaitExecuted(connection, needed);
          return new Choice(server, server.state(connection));
        });
  }

  private static List<Choice> ask(List<MySqlServer> servers, List<Problem> problems) {
    List<Choice> answers = new ArrayList<>();
    for (MySqlServer server : servers) {
      try {
        answers.add(new Choice(server, server.refresh()));
      } catch (ProblemException e) {
        problems.add(e.problem());
      }
    }
    return answers;
  }
}
