package dev.baton.chaos.drill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Traps;
import dev.baton.chaos.proxy.Wire;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Shows that a drill can fail. */
@Tag("long")
class DrillChecksIT {
  @Test
  void findsRowsThatAreLostRepeatedOrCopied() {
    Fault unsafe = Fault.of("unsafe", "", Fault.Leader.STAYS, DrillChecksIT::breakThePromises);

    Result result;
    try (Site site = Site.untimed()) {
      result = site.run(unsafe);
    }

    assertThat(result.isCorrect()).isFalse();
    assertThat(result.rows().orElseThrow().duplicated()).isPositive();
    assertThat(result.rows().orElseThrow().lost()).isPositive();
    assertThat(result.checks())
        .anyMatch(check -> !check.held() && check.text().startsWith("a copy was caused"));
  }

  private static void breakThePromises(Scene scene) {
    String token = Wire.TOKEN;
    Traps traps = scene.leader().links().traps();
    scene.fault("a block is sent again under a new token");
    traps.rewrite(Wire.STREAMED, query -> query.put(token, UUID.randomUUID().toString()));
    traps.dropAnswers(Wire.STREAMED, 1).await();
    scene.awaitFlow();
    traps.close();

    scene.fault("different blocks share a token");
    Trap shared = traps.rewrite(Wire.STREAMED, query -> query.put(token, "the same"));
    // The stream also flows while blocks go to the spool, which loses none.
    Await.until(
        "more blocks than there are tables, or in flight",
        () ->
            shared.caught().stream().map(it -> it.parameters().get(token)).distinct().count() > 6);
    traps.close();

    scene.fault("a table is copied");
    Cluster cluster = scene.rig().cluster();
    cluster.baton("resync", cluster.name() + ".orders").expect(0);
  }
}
