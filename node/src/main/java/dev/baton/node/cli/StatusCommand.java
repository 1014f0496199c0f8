package dev.baton.node.cli;

import dev.baton.node.cli.NodeFinder.Found;
import dev.baton.v1.Status;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = "Shows nodes, roles, lag, replicas, tables and problems.",
    footer = {
      "%nExamples:",
      "  baton status --config shop.yaml --watch",
      "  baton status --node 10.0.0.1:7400 --format json"
    })
final class StatusCommand extends ClusterCommand {
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Option(names = "--watch", description = "Shows it anew each second, until Ctrl-C.")
  boolean watch;

  StatusCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Client client) throws InterruptedException {
    Found node = client.finder().find();
    show(node.status());
    while (watch && !terminal.out().checkError()) {
      Thread.sleep(1000);
      node = refresh(client.finder(), node);
    }
  }

  /** A watch outlasts an outage, which is when it is wanted most. */
  private Found refresh(NodeFinder finder, Found last) throws InterruptedException {
    try {
      Found node = finder.findAgain(last);
      show(node.status());
      return node;
    } catch (Failure e) {
      if (e.exitCode() != Failure.UNREACHABLE) {
        throw e;
      }
      terminal.complain(String.valueOf(e.getMessage()));
      return last;
    }
  }

  private void show(Status status) {
    if (watch && format == Format.TEXT) {
      terminal.out().print(terminal.interactive() ? CLEAR_SCREEN : "\n");
    }
    print(status, StatusView.full(status, watch));
  }
}
