package dev.baton.coordinator.election;

import static dev.baton.coordinator.election.Tree.Mode.EPHEMERAL;
import static dev.baton.coordinator.election.Tree.Mode.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.coordinator.election.Tree.Create;
import dev.baton.coordinator.election.Tree.Update;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowTreeTest {
  private final MemoryRow row = new MemoryRow();
  private Duration now = Duration.ZERO;
  private long sessions;
  private final RowTree one = tree();
  private final RowTree other = tree();

  @Test
  void theTextIsAStoredFormat() throws IOException {
    Fields content = new Fields().with("id", "a b&c\n").with("why", "");
    one.write(
        List.of(
            new Create("/a", PERSISTENT, new Fields()), new Create("/a/b", EPHEMERAL, content)));

    assertThat(row.read().text())
        .isEqualTo("/a 0 0 0 \n/a/b 0 3 0 id=a+b%26c%0A&why=&\n/leases/3 0 3 0 \n");
    other.refresh();
    assertThat(other.children("/a")).contains(List.of("b"));
    assertThat(other.read("/a/b").orElseThrow().fields().text("id")).isEqualTo("a b&c\n");
  }

  @Test
  void ofTwoMovesFromOneVersionOneWinsAndOtherWritesDoNotMatter() throws IOException {
    one.write(List.of(create("/term", PERSISTENT)));
    other.refresh();
    assertThat(one.write(List.of(new Update("/term", 0, new Fields().with("by", 1))))).isTrue();

    assertThat(
            other.write(List.of(create("/seat", EPHEMERAL), new Update("/term", 0, new Fields()))))
        .isFalse();
    assertThat(other.read("/seat")).isEmpty();
    assertThat(other.write(List.of(create("/x", PERSISTENT)))).isTrue();
    assertThat(one.write(List.of(create("/y", PERSISTENT)))).isTrue();
    assertThat(one.read("/x")).isPresent();
  }

  @Test
  void anEphemeralNodeLastsWhileItsOwnerReadsAndThenForTheTimeout() throws IOException {
    one.write(List.of(create("/seat", EPHEMERAL)));
    long first = one.session();
    pass(32, one, other);
    pass(9, other);
    assertThat(other.read("/seat")).isPresent();

    pass(1, other);

    assertThat(other.read("/seat")).isEmpty();
    one.refresh();
    assertThat(one.session()).isNotEqualTo(first);
  }

  @Test
  void closingEndsTheSessionAtOnce() throws IOException {
    one.write(List.of(create("/seat", EPHEMERAL)));
    other.write(List.of(create("/x", PERSISTENT)));
    one.close();
    assertThat(row.read().text()).isEqualTo("/x 0 0 0 \n");
  }

  @Test
  void aForeignTextIsNamed() {
    row.swap(0, "[]");
    assertThatThrownBy(one::refresh).hasMessageContaining("Delete it");
  }

  private RowTree tree() {
    return new RowTree(row, Duration.ofSeconds(10), () -> now, () -> sessions += 2);
  }

  private void pass(int seconds, RowTree... reading) throws IOException {
    for (int second = 0; second < seconds; second++) {
      now = now.plusSeconds(1);
      for (RowTree tree : reading) {
        tree.refresh();
      }
    }
  }

  private static Create create(String path, Tree.Mode mode) {
    return new Create(path, mode, new Fields());
  }
}
