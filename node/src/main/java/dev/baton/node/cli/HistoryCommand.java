package dev.baton.node.cli;

import dev.baton.v1.Event;
import dev.baton.v1.GetHistoryRequest;
import dev.baton.v1.History;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "history",
    description = "Lists past leaders and operators' interventions, and why.")
final class HistoryCommand extends ClusterCommand {

  HistoryCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Client client) throws InterruptedException {
    History history =
        client.call((stub, status) -> stub.getHistory(GetHistoryRequest.getDefaultInstance()));
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("TIME", "EPOCH", "NODE", "EVENT", "DETAIL"));
    for (Event event : history.getEventsList()) {
      Instant time = Instant.ofEpochSecond(event.getTime().getSeconds());
      rows.add(
          List.of(
              time.toString(),
              Long.toString(event.getEpoch()),
              event.getNode(),
              event.getKind(),
              (event.getSource().isEmpty() ? "" : event.getSource() + ": ") + event.getDetail()));
    }
    print(history, Text.table(rows));
  }
}
