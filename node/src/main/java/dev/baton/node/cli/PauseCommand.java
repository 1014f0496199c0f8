package dev.baton.node.cli;

import dev.baton.v1.PauseRequest;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "pause", description = "Stops writing to ClickHouse, cluster-wide, until resume.")
final class PauseCommand extends ClusterCommand {

  PauseCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Client client) throws InterruptedException {
    print(
        client.call((stub, status) -> stub.pause(PauseRequest.getDefaultInstance())),
        List.of("Paused. Resume before MySQL purges its binlog."));
  }
}
