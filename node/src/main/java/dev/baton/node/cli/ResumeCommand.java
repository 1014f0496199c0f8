package dev.baton.node.cli;

import dev.baton.v1.ResumeRequest;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "resume", description = "Writes again after a pause.")
final class ResumeCommand extends ClusterCommand {

  ResumeCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Client client) throws InterruptedException {
    print(
        client.call((stub, status) -> stub.resume(ResumeRequest.getDefaultInstance())),
        List.of("Resumed."));
  }
}
