package dev.baton.chaos.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.chaos.Servers;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.terminal.Screen;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Servers.class)
class BenchIT {
  @Test
  void bothDrainASmallBacklog(Stack stack) {
    try {
      Bench.Result result = new Bench(Screen.standard(), stack, 10_000).run();

      assertThat(result.table().isEqual()).as("%s", result.table()).isTrue();
      // The first block, and 650 more rows from each transaction of the warm-up and the backlog.
      assertThat(result.table().rows()).isEqualTo(700 + 20 * 650);
    } finally {
      stack.dropDatabase(Backlog.DATABASE);
    }
  }

  @Test
  void bothCopyASmallTable(Stack stack) {
    assumeTrue(stack instanceof NativeStack);
    try {
      CopyBench.Result result = new CopyBench(Screen.standard(), stack, 10_000, 1).run();

      assertThat(result.table().isEqual()).as("%s", result.table()).isTrue();
      assertThat(result.table().rows()).isEqualTo(10_000);
    } finally {
      stack.dropDatabase(CopyBench.DATABASE);
    }
  }
}
