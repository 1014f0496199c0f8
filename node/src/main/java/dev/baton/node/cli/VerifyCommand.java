package dev.baton.node.cli;

import dev.baton.v1.Verification;
import dev.baton.v1.VerifyRequest;
import dev.baton.v1.VerifyResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description = "Compares tables with MySQL by content, while everything keeps streaming.",
    footer = {"%nExample:", "  baton verify --config shop.yaml --repair shop.orders"})
final class VerifyCommand extends ClusterCommand {
  @Parameters(paramLabel = "DB.TABLE", description = "As named in MySQL. Default: all.")
  List<String> tables = new ArrayList<>();

  @Option(names = "--repair", description = "Writes the rows that differ again.")
  boolean repair;

  VerifyCommand(Terminal terminal) {
    super(terminal);
    timeout = Duration.ofHours(24);
  }

  @Override
  void run(Client client) throws InterruptedException {
    VerifyRequest request =
        VerifyRequest.newBuilder().addAllTables(tables).setRepair(repair).build();
    VerifyResponse answer = client.call((stub, status) -> stub.verify(request));
    List<String> lines = new ArrayList<>();
    answer.getTablesList().forEach(table -> lines.addAll(VerificationView.of(table)));
    print(answer, lines.isEmpty() ? List.of("There is no table to verify.") : lines);
    if (!answer.getEqual()) {
      long different =
          answer.getTablesList().stream()
              .filter(table -> table.getOutcome() == Verification.Outcome.DIFFERENT)
              .count();
      throw new Failure(
          Failure.BAD_ANSWER,
          different == 0
              ? "Not every table could be verified."
              : repair
                  ? "Not every difference could be repaired."
                  : "There are differences. \"baton verify --repair\" writes those rows again.");
    }
  }
}
