package dev.baton.node.cli;

import com.google.common.util.concurrent.Futures;
import dev.baton.v1.ClusterGrpc.ClusterFutureStub;
import dev.baton.v1.Status;
import dev.baton.v1.SwitchoverRequest;
import dev.baton.v1.SwitchoverResponse;
import java.util.List;
import java.util.concurrent.Future;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "switchover",
    description = "Hands the lead to another node.",
    footer = {"%nExample:", "  baton switchover --config shop.yaml --to n2"})
final class SwitchoverCommand extends ClusterCommand {
  @Option(names = "--to", paramLabel = "ID", description = "The successor. Default: any follower.")
  String to = "";

  private String firstLeader = "";

  SwitchoverCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Client client) throws InterruptedException {
    SwitchoverResponse answer = client.call(this::attempt);
    print(answer, List.of(answer.getLeader() + " leads, at epoch " + answer.getEpoch() + "."));
  }

  private Future<SwitchoverResponse> attempt(ClusterFutureStub stub, Status status) {
    String leader = status.getLeader();
    if (firstLeader.isEmpty()) {
      firstLeader = leader;
    } else if (to.isEmpty() && !leader.isEmpty() && !leader.equals(firstLeader)) {
      // The lead moved while an earlier try went unanswered. Another would move it again.
      return Futures.immediateFuture(
          SwitchoverResponse.newBuilder().setLeader(leader).setEpoch(status.getEpoch()).build());
    }
    return stub.switchover(SwitchoverRequest.newBuilder().setTo(to).build());
  }
}
