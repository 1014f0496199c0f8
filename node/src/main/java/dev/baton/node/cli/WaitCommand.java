package dev.baton.node.cli;

import dev.baton.v1.WaitRequest;
import dev.baton.v1.WaitResponse;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "wait",
    description = "Waits until all that MySQL has committed by now is in ClickHouse.",
    footer = {"%nExample:", "  baton wait --config shop.yaml --timeout 10m"})
final class WaitCommand extends ClusterCommand {

  WaitCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Client client) throws InterruptedException {
    WaitResponse answer =
        client.callOnceUp((stub, status) -> stub.wait(WaitRequest.getDefaultInstance()));
    String gtids = answer.getPosition().getGtids();
    print(answer, List.of(gtids.isEmpty() ? "Caught up." : "Caught up, at " + gtids));
  }
}
