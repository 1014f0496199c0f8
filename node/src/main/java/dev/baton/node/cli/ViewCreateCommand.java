package dev.baton.node.cli;

import dev.baton.v1.CreateViewRequest;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "create",
    description = "Attaches an aggregating view to a changelog, and fills it with the past.",
    footer = {
      "%nExample:",
      "  baton view create shop.revenue --config shop.yaml --select \\",
      "    'SELECT state, sum(_sign * amount) AS total FROM shop.orders__changes GROUP BY state'"
    })
final class ViewCreateCommand extends ClusterCommand {
  @Parameters(paramLabel = "DB.NAME", description = "The table that is to hold the sums.")
  String name = "";

  @Option(
      names = "--select",
      required = true,
      paramLabel = "SQL",
      description = "Sums over a table's __changes, by any keys.")
  String select = "";

  ViewCreateCommand(Terminal terminal) {
    super(terminal);
    timeout = Duration.ofHours(1);
  }

  @Override
  void run(Client client) throws InterruptedException {
    CreateViewRequest request =
        CreateViewRequest.newBuilder().setName(name).setSelect(select).build();
    print(
        client.call((stub, status) -> stub.createView(request)),
        List.of(
            Text.printable(name)
                + " has the past, and follows each change. Sum again when you read it."));
  }
}
