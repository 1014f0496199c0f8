package dev.baton.coordinator.election;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Test;

class FieldsTest {
  private static final String AWKWARD = "a=b\nid=ü 100% +\r/";

  @Test
  void anyTextSurvives() {
    Presence member = Readings.node(AWKWARD, "run", false, 3);
    Claim claim = new Claim(member.run(), member.id(), AWKWARD);
    Handover note = new Handover(Optional.of(member.id()), "");
    Fields term = Fields.parse(note.addTo(claim.fields()).bytes());

    assertThat(Presence.of(member.run(), Fields.parse(member.fields().bytes()))).contains(member);
    assertThat(Claim.ifAny(term)).contains(claim);
    assertThat(Handover.ifAny(term)).contains(note);
    assertThat(Handover.ifAny(claim.fields())).isEmpty();
  }

  @Test
  void aStrayNodeIsNobody() {
    Fields stray = Fields.parse("junk\nid=%zz\nformat=99999999999".getBytes(UTF_8));

    assertThat(Presence.of(new Run("x"), stray)).isEmpty();
    assertThat(stray.number("format")).isZero();
    assertThat(Claim.ifAny(Fields.parse(null))).isEmpty();
    assertThat(Challenge.named("junk")).isEmpty();
  }
}
