package dev.baton.node.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.BitSet;
import java.util.Locale;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GtidSetTest {
  private static final String A = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
  private static final String B = "00000000-0000-0000-0000-00000000000b";

  @Test
  void readsWhatMySqlPrintsAndWritesOneForm() {
    GtidSet set = GtidSet.parse(A.toUpperCase(Locale.ROOT) + ":7:1-3:4:nightly:2-3,\n" + B + ":9");

    assertThat(set).hasToString(B + ":9," + A + ":1-4:7," + A + ":nightly:2-3");
    assertThat(set.count()).isEqualTo(8);
    assertThat(set.includes(Gtid.parse(A + ":nightly:2"))).isTrue();
    assertThat(set.includes(Gtid.parse(A + ":nightly:1"))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"7", A, A + ":", A + ":0", A + ":5-4", A + ":tag", A + ":1:'", "x:1"})
  void refusesWhatIsNoSet(String text) {
    assertThatThrownBy(() -> GtidSet.parse(text)).hasMessageContaining("as in uuid:1-42");
  }

  @Test
  void agreesWithABitSet() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      BitSet left = new BitSet();
      BitSet right = new BitSet();
      GtidSet one = randomSet(random, left);
      GtidSet other = randomSet(random, right);
      BitSet rest = (BitSet) left.clone();
      rest.andNot(right);
      left.or(right);

      assertThat(one.minus(other)).hasToString(of(rest).toString());
      assertThat(other.includes(one)).isEqualTo(rest.isEmpty());
      assertThat(one.merge(other).count()).isEqualTo(left.cardinality());
    }
  }

  private static GtidSet randomSet(Random random, BitSet model) {
    StringJoiner text = new StringJoiner(",");
    for (int i = random.nextInt(5); i > 0; i--) {
      int first = 1 + random.nextInt(20);
      int last = first + random.nextInt(8);
      model.set(first, last + 1);
      text.add(A + ":" + first + "-" + last);
    }
    return GtidSet.parse(text.toString());
  }

  private static GtidSet of(BitSet numbers) {
    GtidSet set = new GtidSet();
    numbers.stream().forEach(number -> set.add(new Gtid(A, number)));
    return set;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0-1-42,7-4294967295-9",
        "0-1-4,0-2-6..9",
        A + "@binlog.000007:420",
        A + ":1-3," + A + "@my.host-bin.1234567:4+",
        A + "@a%2Cb%3Ac.000001:4..a%2Cb%3Ac.000002:9+"
      })
  void readsAndWritesMariaDbsGtidsAndOffsets(String text) {
    assertThat(GtidSet.parse(text)).hasToString(text);
  }

  @Test
  void aGtidOfMariaDbStandsForItsDomainSoFar() {
    GtidSet position = GtidSet.parse("0-1-40");
    position.add(new Gtid("0", 41, 50, 2));

    assertThat(position).hasToString("0-2-50");
    assertThat(position.includes(GtidSet.parse("0-1-45"))).isTrue();
    assertThat(position.includes(GtidSet.parse("1-1-1"))).isFalse();
    assertThat(position.minus(GtidSet.of(Gtid.parse("0-1-30")))).hasToString("0-1-29,0-2-31..50");
  }

  @Test
  void anOffsetAsAPositionIsJustBeforeTheTransactionOfItsName() {
    String place = A + "@binlog.000007:420";
    GtidSet position = GtidSet.parse(place);

    assertThat(Gtid.parse(place)).hasToString(place);
    assertThat(position.includes(Gtid.parse(place))).isFalse();
    assertThat(position.includes(Gtid.parse(A + "@binlog.000006:99999"))).isTrue();
    assertThat(position.includes(GtidSet.parse(B + "@binlog.000001:4"))).isFalse();
    assertThat(position.with(Gtid.parse(place))).hasToString(place + "+");
  }

  @Test
  void aPositionThatHasGivenUpItsOffsetsIsPastThemAll() {
    GtidSet earlier = GtidSet.parse(A + ":1-3," + A + "@binlog.000007:420");

    assertThat(GtidSet.parse(A + ":1-3").includes(earlier)).isTrue();
    assertThat(GtidSet.parse(A + ":1-2").includes(earlier)).isFalse();
    assertThat(new GtidSet().includes(GtidSet.parse(A + "@binlog.000007:420"))).isFalse();
  }
}
