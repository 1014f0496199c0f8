package dev.baton.chaos.drill;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ReportTest {
  private static final String MARKUP = "<script>\"%s\"</script>";
  private static final Rows EXACT = new Rows(10, 0, 0);

  @Test
  void theGapIsTheLongestStretchWithoutRows() {
    assertThat(gap(0, 1000, 100, 200, 900)).isEqualTo(new Timeline.Gap(at(200), at(900)));
  }

  @Test
  void rowsThatNeverComeBackAreAGap() {
    assertThat(gap(0, 1000, 100, 200, 5000)).isEqualTo(new Timeline.Gap(at(200), at(1000)));
    assertThat(gap(0, 1000).length()).hasSeconds(1);
  }

  @Test
  void aGapOverItsTargetFailsButIsCorrect() {
    assertThat(result(2000, EXACT).passed()).isTrue();
    assertThat(result(2001, EXACT).passed()).isFalse();
    assertThat(result(2001, EXACT).isCorrect()).isTrue();
  }

  @Test
  void rowsMustFlowAndCountOnce() {
    assertThat(List.of(new Rows(10, 1, 0), new Rows(10, 0, 1), new Rows(0, 0, 0)))
        .noneMatch(rows -> result(100, rows).isCorrect());
  }

  @Test
  void textStaysText() {
    Timeline timeline =
        new Timeline(
            at(0),
            at(5000),
            List.of(new Timeline.Arrival(at(5000), 7)),
            List.of(new Timeline.Phase(at(-10), MARKUP, 1, false)),
            List.of(new Timeline.Event(at(100), true, MARKUP)));
    List<Check> checks = List.of(new Check(false, MARKUP));
    Drill drill = Fault.of(MARKUP, MARKUP, Fault.Leader.EITHER, scene -> {});
    Result result =
        new Result(drill, Optional.empty(), Optional.empty(), checks, Optional.of(timeline));

    assertThat(Report.html(List.of(result), checks))
        .contains("<svg", "&lt;script&gt;&quot;%s&quot;", "0 of 1 held")
        .doesNotContain("<script");
  }

  private static Result result(long gapMillis, Rows rows) {
    Drill drill = Fault.of("kill", "", Fault.Leader.EITHER, scene -> {}).withinSeconds(2);
    Optional<Duration> gap = Optional.of(Duration.ofMillis(gapMillis));
    return new Result(drill, gap, Optional.of(rows), List.of(), Optional.empty());
  }

  private static Timeline.Gap gap(long start, long end, long... arrivals) {
    return Timeline.longestGap(
        at(start),
        at(end),
        Arrays.stream(arrivals).mapToObj(millis -> new Timeline.Arrival(at(millis), 1)).toList());
  }

  private static Instant at(long millis) {
    return Instant.ofEpochMilli(millis);
  }
}
