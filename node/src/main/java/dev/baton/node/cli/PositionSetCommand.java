package dev.baton.node.cli;

import dev.baton.v1.SetPositionRequest;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "set",
    description = "Declares which transactions ClickHouse holds, and streams on from there.",
    footer = {
      "%nExample:",
      "  baton position set --config shop.yaml --gtids UUID:1-5021",
      "  baton position set --config shop.yaml --gtids binlog.000042:1337"
    })
final class PositionSetCommand extends ClusterCommand {
  @Option(
      names = "--gtids",
      required = true,
      paramLabel = "SET",
      description =
          "As the dump that was restored names it: its GTIDs, or FILE:OFFSET in the binlog.")
  String gtids = "";

  @Option(names = "--yes", description = "Don't ask first.")
  boolean yes;

  PositionSetCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Client client) throws InterruptedException, IOException {
    if (!yes) {
      terminal.confirm(
          "If ClickHouse does not hold exactly "
              + gtids
              + ", rows will be missing or repeated. Set the position?");
    }
    SetPositionRequest request = SetPositionRequest.newBuilder().setGtids(gtids).build();
    print(
        client.call((stub, status) -> stub.setPosition(request)), List.of("The position is set."));
  }
}
