package dev.baton.node.cli;

import dev.baton.v1.SkipRequest;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "skip",
    description = "Passes over one transaction.",
    footer = {
      "%nExample:",
      "  baton skip --config shop.yaml 3e11fa47-71ca-11e1-9e33-c80aa9429562:5022"
    })
final class SkipCommand extends ClusterCommand {
  @Parameters(
      paramLabel = "GTID",
      description =
          "As UUID:NUMBER, as MariaDB's 0-1-42, or as the FILE:OFFSET at which it begins.")
  String gtid = "";

  @Option(names = "--yes", description = "Don't ask first.")
  boolean yes;

  SkipCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Client client) throws InterruptedException, IOException {
    if (!yes) {
      terminal.confirm("The changes of " + gtid + " will never reach ClickHouse. Skip it?");
    }
    SkipRequest request = SkipRequest.newBuilder().setGtid(gtid).build();
    print(client.call((stub, status) -> stub.skip(request)), List.of("Skipping " + gtid));
  }
}
