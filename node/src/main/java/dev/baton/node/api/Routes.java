package dev.baton.node.api;

import dev.baton.coordinator.election.Roster;
import dev.baton.node.config.NodeSettings;
import dev.baton.node.config.StreamName;
import dev.baton.node.util.Threads;
import dev.baton.v1.Source;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import io.grpc.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Finds the sources that a call is for, and makes it for each of them. */
final class Routes implements AutoCloseable {
  /** The way to one source's leader. */
  record Route(
      String source,
      Operations operations,
      Roster roster,
      LeaderForwarder forwarder,
      PeerService peers) {
    String prefix() {
      return StreamName.prefix(source);
    }
  }

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(Threads.named("call"));

  private final List<Route> all;

  Routes(NodeSettings node, List<ServedSource> sources, Duration statusPatience) {
    this.all =
        sources.stream()
            .map(
                it ->
                    new Route(
                        it.name(),
                        it.operations(),
                        it.roster(),
                        new LeaderForwarder(node, it, statusPatience),
                        new PeerService(it.operations()::isSimulatingCrash)))
            .toList();
  }

  /** For what concerns the whole node. */
  Route any() {
    return all.get(0);
  }

  /** The source that the call names, or else all. */
  List<Route> chosen() {
    String named = SourceHeader.named();
    List<Route> chosen =
        all.stream().filter(it -> named.isEmpty() || it.source().equals(named)).toList();
    if (chosen.isEmpty()) {
      throw new Refusal(
          Refusal.Kind.INVALID,
          any().source().isEmpty()
              ? "This cluster has one source, without a name. Leave --source out."
              : "There is no such source. Choose from %s.".formatted(names()));
    }
    return chosen;
  }

  /** The chosen, for a call that any can serve, and that another's outage is not to hold up. */
  List<Route> runningFirst() {
    Set<String> running =
        isForAll()
            ? status().getSourcesList().stream()
                .filter(it -> it.getState() == Status.State.RUNNING)
                .map(Source::getName)
                .collect(Collectors.toSet())
            : Set.of();
    return chosen().stream()
        .sorted(Comparator.comparing(it -> !running.contains(it.source())))
        .toList();
  }

  /** For a call that can't be for several. */
  Route one() {
    List<Route> chosen = chosen();
    if (chosen.size() > 1) {
      throw new Refusal(
          Refusal.Kind.INVALID, "Which source? Add --source with one of %s.".formatted(names()));
    }
    return chosen.get(0);
  }

  /**
   * Whether the call is for all of a cluster's named sources, so that its tables go by
   * SOURCE:database.table.
   */
  boolean isForAll() {
    return SourceHeader.named().isEmpty() && !any().source().isEmpty();
  }

  Status status() {
    return each(chosen(), route -> route.forwarder().status(), SourceStatuses::merge);
  }

  /**
   * Calls all at once, so that one source's outage keeps the call from no other. Throws the first
   * failure once all have ended.
   *
   * @param merge is given the answers by source, unless the call is for one source
   */
  <T> T each(List<Route> routes, Function<Route, T> call, Function<Map<String, T>, T> merge) {
    if (!isForAll()) {
      return call.apply(routes.get(0));
    }
    Executor threads = Context.current().fixedContextExecutor(THREADS);
    Map<String, CompletableFuture<T>> answers = new LinkedHashMap<>();
    routes.forEach(
        route ->
            answers.put(
                route.source(), CompletableFuture.supplyAsync(() -> call.apply(route), threads)));
    Map<String, T> results = new LinkedHashMap<>();
    answers.values().forEach(answer -> answer.handle((result, failure) -> true).join());
    answers.forEach(
        (source, answer) -> {
          try {
            results.put(source, answer.join());
          } catch (CompletionException e) {
            io.grpc.Status why = ClusterService.statusOf(e);
            throw why.withDescription(source + ": " + why.getDescription()).asRuntimeException();
          }
        });
    return merge.apply(results);
  }

  /**
   * For each source, those of these tables that are its own: by their prefix, or else by their
   * names. If none is named, all sources have none.
   */
  Map<Route, List<String>> withTables(List<String> tables) {
    Map<Route, List<String>> own = new LinkedHashMap<>();
    if (!isForAll() || tables.isEmpty()) {
      chosen()
          .forEach(
              route -> own.put(route, tables.stream().map(name -> without(route, name)).toList()));
      return own;
    }
    Set<String> known =
        status().getTablesList().stream().map(Table::getName).collect(Collectors.toSet());
    for (String name : tables) {
      List<Route> having =
          all.stream()
              .filter(
                  route -> name.startsWith(route.prefix()) || known.contains(route.prefix() + name))
              .toList();
      if (having.isEmpty()) {
        throw new Refusal(
            Refusal.Kind.INVALID,
            name + " is not a replicated table of any source. Name it as \"baton status\" does.");
      }
      having.forEach(
          route ->
              own.computeIfAbsent(route, unused -> new ArrayList<>()).add(without(route, name)));
    }
    return own;
  }

  @Override
  public void close() {
    all.forEach(route -> route.peers().close());
  }

  private static String without(Route route, String table) {
    return table.startsWith(route.prefix()) ? table.substring(route.prefix().length()) : table;
  }

  private String names() {
    return all.stream().map(Route::source).collect(Collectors.joining(", "));
  }
}
