package dev.baton.node.mysql;

import static dev.baton.node.mysql.ServerState.Role.DETACHED;
import static dev.baton.node.mysql.ServerState.Role.PRIMARY;
import static dev.baton.node.mysql.ServerState.Role.READ_ONLY;
import static dev.baton.node.mysql.ServerState.Role.REPLICA;
import static dev.baton.node.mysql.ServerState.Role.STRANDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.Address;
import dev.baton.node.config.Secret;
import dev.baton.node.config.SourceSettings;
import dev.baton.node.mysql.MySqlSource.Advance;
import dev.baton.node.mysql.MySqlSource.Choice;
import dev.baton.node.mysql.ServerState.Role;
import dev.baton.node.tls.Tls;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Each server is named by a letter, which stands for its UUID too. They answer 60 s after the
 * start.
 */
class ServerRankingTest {
  private static final long SECOND = 1_000_000_000;
  private static final Problem DOWN = Problem.of(Code.SOURCE_UNREACHABLE, "a is down", "");

  @Test
  void errantTransactionsMakeNoServerBetter() {
    Choice errant = gaining(server("b", REPLICA, "a:1-5,b:1-90,f:1-9"), "b:90", 59);

    assertThat(chosen("a:1-5", errant, server("a", PRIMARY, "a:1-5"))).isEqualTo("a");
    assertThat(chosen("a:1-4", errant, server("c", REPLICA, "a:1-4"))).isEqualTo("c");
    assertThat(chosen("a:1-5", server("b", DETACHED, "a:1-5,b:1-9"), server("a", PRIMARY, "a:1-5")))
        .isEqualTo("a");
  }

  @Test
  void aReplicaThatAnswersAfterItsPrimaryIsNotAhead() {
    assertThat(
            chosen(
                "a:1-5",
                server("a", PRIMARY, "a:1-5"),
                gaining(server("b", REPLICA, "a:1-6"), "a:6", 60)))
        .isEqualTo("a");
  }

  @Test
  void whileThePrimaryIsDownErrantTransactionsAreNotApplied() {
    ServerRanking errant =
        new ServerRanking(List.of(server("b", STRANDED, "a:1-5,b:1")), set("a:1-5"), List.of(DOWN));
    ServerRanking clean =
        new ServerRanking(List.of(server("b", STRANDED, "a:1-6")), set("a:1-5"), List.of(DOWN));

    assertThatThrownBy(() -> errant.requireStreamable(set("a:1-5")))
        .hasMessageContainingAll("SOURCE_UNREACHABLE", "errant");
    assertThat(clean.requireStreamable(set("a:1-5")).server().address().host()).isEqualTo("b");
  }

  @Test
  void aPromotedServerBeatsOneThatHasMoreOfTheOldPrimary() {
    assertThat(chosen("a:1-5", server("c", STRANDED, "a:1-90"), server("b", PRIMARY, "a:1-5,b:1")))
        .isEqualTo("b");
    assertThat(
            chosen(
                "a:1-5",
                server("a", PRIMARY, "a:1-90"),
                gaining(server("b", PRIMARY, "a:1-5,b:1"), "b:1", 59)))
        .isEqualTo("b");
  }

  @Test
  void aDeadEndIsNoWayOut() {
    Choice promoted = server("b", PRIMARY, "a:1-4,b:1");

    assertThat(chosen("a:1-5", server("c", STRANDED, "a:1-5"), promoted))
        .startsWith("SOURCE_LACKS_TRANSACTIONS");
    assertThat(chosen("a:1-5", server("a", READ_ONLY, "a:1-5"), promoted))
        .startsWith("SOURCE_LACKS_TRANSACTIONS");
    assertThat(chosen("a:1-5", server("a", PRIMARY, "a:1-5"), gaining(promoted, "b:1", 30)))
        .startsWith("SOURCE_LACKS_TRANSACTIONS");
    assertThat(
            chosen(
                "a:1-5",
                gaining(server("a", PRIMARY, "a:1-5"), "a:5", 55),
                gaining(promoted, "b:1", 59)))
        .isEqualTo("a");
  }

  @Test
  void aFormerPrimaryIsLeftForAReplicaOfTheNewOne() {
    assertThat(
            chosen(
                "a:1-5",
                server("a", PRIMARY, "a:1-5"),
                gaining(server("c", REPLICA, "a:1-5,b:1"), "b:1", 30)))
        .isEqualTo("c");
  }

  @Test
  void aPersonDecidesIfOnlyAStoppedReplicaGetsWrites() {
    assertThat(
            chosen(
                "a:1-5",
                server("a", PRIMARY, "a:1-5"),
                gaining(server("b", DETACHED, "a:1-5,b:1"), "b:1", 30)))
        .startsWith("SOURCE_MISCONFIGURED");
  }

  @Test
  void aReplicaBridgesAPurgedBinlogButNoLoadedDump() {
    Choice replica = server("b", REPLICA, "a:1-9");

    assertThat(chosen("a:1-5", server("a", PRIMARY, "a:1-9", "a:1-7", ""), replica)).isEqualTo("b");
    assertThat(chosen("a:1-5", server("a", PRIMARY, "a:1-9,d:1-3", "d:1-3", ""), replica))
        .startsWith("BINLOG_PURGED");
  }

  @Test
  void aCommitThatIsUnderWayIsNotLost() {
    assertThat(chosen("a:1-5", server("a", PRIMARY, "a:1-4", "", "a:5")))
        .startsWith("SOURCE_UNREACHABLE");
    assertThat(chosen("a:1-5", server("a", PRIMARY, "a:1-4")))
        .startsWith("SOURCE_LACKS_TRANSACTIONS");
  }

  /** The server to stream from, or else the problem. */
  private static String chosen(String position, Choice... answers) {
    try {
      return new ServerRanking(List.of(answers), set(position), List.of())
          .requireStreamable(set(position))
          .server()
          .address()
          .host();
    } catch (ProblemException e) {
      return e.problem().toString();
    }
  }

  private static Choice server(String name, Role role, String executed) {
    return server(name, role, executed, "", "");
  }

  private static Choice server(
      String name, Role role, String executed, String purged, String committing) {
    SourceSettings settings =
        new SourceSettings(
            List.of(),
            "",
            new Secret(""),
            new Tls(Tls.Mode.DISABLED, List.of(), Optional.empty()),
            0,
            0,
            false,
            new Secret(""));
    return new Choice(
        new MySqlServer(new Address(name, 3306), settings, table -> true, Set::of, () -> false, 0),
        new ServerState(
            uuid(name),
            set(executed),
            set(purged),
            set(committing),
            true,
            role,
            role != PRIMARY && role != DETACHED,
            false,
            0,
            60 * SECOND),
        new Advance(set(""), 0));
  }

  private static Choice gaining(Choice server, String gained, int second) {
    return new Choice(server.server(), server.state(), new Advance(set(gained), second * SECOND));
  }

  private static GtidSet set(String text) {
    return GtidSet.parse(text.replaceAll("[a-f]", uuid("$0")));
  }

  private static String uuid(String name) {
    return "00000000-0000-0000-0000-00000000000" + name;
  }
}
