package dev.baton.node.cli;

import com.google.protobuf.Message;
import dev.baton.coordinator.election.Directory;
import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.api.Json;
import dev.baton.node.cli.NodeFinder.Candidates;
import dev.baton.node.config.Address;
import dev.baton.node.config.ClientSettings;
import dev.baton.node.config.Credentials;
import dev.baton.node.config.KeeperSettings;
import dev.baton.node.config.Secret;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What the commands that talk to a cluster share: their options, and how they find it. */
abstract class ClusterCommand implements Callable<Integer> {
  enum Format {
    TEXT,
    JSON;

    /** As the shell completes it. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The cluster's configuration. Its nodes are found through Keeper.")
  @Nullable Path config;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Overrides a key of the file.")
  List<String> overrides = new ArrayList<>();

  @Option(
      names = "--node",
      paramLabel = "HOST:PORT",
      description = "The gRPC address of any node. A token is read from BATON_TOKEN.")
  @Nullable String node;

  @Mixin SourceOption source = new SourceOption();

  @Option(names = "--format", paramLabel = "text|json", description = "Default: text.")
  Format format = Format.TEXT;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "When to give up. Default: 60s; for reload and view, 1h; for verify, 24h.")
  Duration timeout = Duration.ofSeconds(60);

  final Terminal terminal;

  ClusterCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  abstract void run(Client client) throws InterruptedException, IOException;

  @Override
  public final Integer call() throws InterruptedException, IOException {
    run(new Client(finder(), timeout));
    return 0;
  }

  final void print(Message answer, List<String> text) {
    terminal.print(format == Format.JSON ? List.of(Json.of(answer)) : text);
  }

  private NodeFinder finder() {
    if (config == null && !overrides.isEmpty()) {
      throw new Failure(Failure.WRONG_CALL, "--set overrides a file. Add --config FILE.");
    }
    Optional<ClientSettings> settings =
        Optional.ofNullable(config).map(file -> ClientSettings.read(file, overrides));
    Supplier<Candidates> candidates;
    if (node != null) {
      Candidates one = new Candidates(List.of(address(node)), List.of());
      candidates = () -> one;
    } else if (settings.isPresent()) {
      candidates = () -> lookUp(settings.get());
    } else {
      throw new Failure(
          Failure.WRONG_CALL, "Which cluster? Add --config FILE or --node HOST:PORT.");
    }
    return new NodeFinder(
        candidates,
        settings.map(ClientSettings::cluster),
        source.name(),
        settings
            .map(ClientSettings::credentials)
            .orElse(Credentials.of(Optional.empty()))
            .orToken(this::tokenFromEnvironment),
        timeout);
  }

  private static Candidates lookUp(ClientSettings settings) {
    List<String> own = List.of(settings.ownAddress().toString());
    if (settings.keeper().isEmpty()) {
      return new Candidates(own, List.of());
    }
    KeeperSettings keeper = settings.keeper().get();
    try {
      List<Member> members =
          settings.elections().stream()
              .map(
                  it ->
                      Directory.members(
                          keeper.ensemble(), it.toString(), keeper.connectionTimeout()))
              .filter(it -> !it.isEmpty())
              .findFirst()
              .orElse(List.of());
      return new Candidates(
          members.isEmpty() ? own : members.stream().map(Member::address).distinct().toList(),
          members.isEmpty() ? List.of("Keeper lists no node of " + settings.cluster()) : List.of());
    } catch (ProblemException e) {
      if (e.problem().code() != Code.KEEPER_UNREACHABLE) {
        throw new Failure(Failure.WRONG_CALL, Text.printable(e.problem().toString()));
      }
      return new Candidates(
          own,
          List.of(
              e.problem().message(),
              "Nodes work on without Keeper. Ask one with --node HOST:PORT."));
    }
  }

  private static String address(String text) {
    return Address.parse(text, 7400)
        .filter(Address::fitsInUrl)
        .orElseThrow(
            () -> new Failure(Failure.WRONG_CALL, "--node takes HOST:PORT, as 127.0.0.1:7400."))
        .toString();
  }

  private Optional<Secret> tokenFromEnvironment() {
    String token = terminal.environment().getOrDefault("BATON_TOKEN", "").strip();
    if (!token.matches("\\p{Graph}*")) {
      throw new Failure(Failure.WRONG_CALL, "BATON_TOKEN must be ASCII, without spaces.");
    }
    return token.isEmpty() ? Optional.empty() : Optional.of(new Secret(token));
  }
}
