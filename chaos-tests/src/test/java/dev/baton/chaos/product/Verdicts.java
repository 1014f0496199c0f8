package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.v1.Verification;
import dev.baton.v1.Verification.Outcome;
import dev.baton.v1.VerifyRequest;
import dev.baton.v1.VerifyResponse;
import java.util.List;
import java.util.stream.Stream;

/** Asks a scene's cluster to verify. */
record Verdicts(Scene scene) {
  VerifyResponse ask(boolean repair, String... tables) {
    VerifyRequest request =
        VerifyRequest.newBuilder()
            .addAllTables(Stream.of(tables).map(table -> scene.name + "." + table).toList())
            .setRepair(repair)
            .build();
    return scene.cluster.nodes().get(0).call(api -> api.verify(request));
  }

  Verification of(String table) {
    return ask(false, table).getTables(0);
  }

  /** Fails unless these tables, or all, are found equal. */
  VerifyResponse requireEqual(String... tables) {
    VerifyResponse answer = ask(false, tables);
    assertThat(answer.getTablesList())
        .isNotEmpty()
        .filteredOn(table -> table.getOutcome() != Outcome.EQUAL)
        .isEmpty();
    assertThat(answer.getEqual()).isTrue();
    return answer;
  }

  /** Fails unless just these differences are found, as "CHANGED id=1", and a repair ends them. */
  void requireFoundAndRepaired(String table, String... differences) {
    Verification found = of(table);
    assertThat(keys(found)).as("%s", found).containsExactlyInAnyOrder(differences);
    assertThat(found.getOutcome()).isEqualTo(Outcome.DIFFERENT);
    requireRepaired(table);
  }

  Verification requireRepaired(String table) {
    Verification repaired = ask(true, table).getTables(0);
    assertThat(repaired.getOutcome()).as("%s", repaired).isEqualTo(Outcome.REPAIRED);
    requireEqual(table);
    return repaired;
  }

  static List<String> keys(Verification table) {
    return table.getDifferencesList().stream().map(it -> it.getKind() + " " + it.getKey()).toList();
  }
}
