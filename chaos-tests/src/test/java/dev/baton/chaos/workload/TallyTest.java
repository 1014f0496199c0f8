package dev.baton.chaos.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.workload.Tally.Sighting;
import java.util.List;
import org.junit.jupiter.api.Test;

class TallyTest {
  private static final Change INSERT = new Change("orders", 1, 1);
  private static final Change DELETE = Change.delete("orders", 1);

  @Test
  void copiedRowsMayComeAnyNumberOfTimes() {
    Tally tally = tally(seen(INSERT, 2), seen(INSERT, 3), seen(INSERT, 3), seen(DELETE, 4));
    assertThat(tally.isExactlyOnce()).isTrue();
    assertThat(tally.copied()).isEqualTo(2);
  }

  @Test
  void aRepeatDoesNotMakeUpForALoss() {
    Tally tally = tally(seen(INSERT, 2), seen(INSERT, 4));
    assertThat(tally.seen()).isEqualTo(tally.committed());
    assertThat(tally.lost()).isOne();
    assertThat(tally.duplicated()).isOne();
    assertThat(tally.isExactlyOnce()).isFalse();
  }

  @Test
  void aCopyDoesNotMakeUpForALoss() {
    assertThat(tally(seen(INSERT, 3), seen(DELETE, 4)).lost()).isOne();
  }

  @Test
  void aRowThatNobodyCommittedIsAFault() {
    Tally tally = tally(seen(INSERT, 2), seen(DELETE, 4), seen(new Change("orders", 9, 9), 6));
    assertThat(tally.unexpected()).isOne();
    assertThat(tally.isExactlyOnce()).isFalse();
  }

  @Test
  void eachChangeNeedsAVersionOfItsOwn() {
    Tally tally = tally(seen(INSERT, 2), seen(DELETE, 2));
    assertThat(tally.sharedVersions()).isOne();
    assertThat(tally.isExactlyOnce()).isFalse();
  }

  private static Sighting seen(Change change, long version) {
    return new Sighting(change, version);
  }

  private static Tally tally(Sighting... sightings) {
    return Tally.of(List.of(INSERT, DELETE), List.of(sightings));
  }
}
