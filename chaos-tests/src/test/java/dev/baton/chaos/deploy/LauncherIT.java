package dev.baton.chaos.deploy;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.process.Folders;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The options with which a node's JVM ends up, as that JVM tells them. */
class LauncherIT {
  private static final Pattern FLAG = Pattern.compile("(\\w+) +:?= (\\S+)");

  @Test
  void theHeapFollowsTheMachineUpToALimit() {
    assertThat(flags("-XX:MaxRAM=1000m"))
        .containsEntry("MaxHeapSize", mebibytes(600))
        .containsEntry("UseSerialGC", "true")
        .containsEntry("ExitOnOutOfMemoryError", "true");
    assertThat(flags("-XX:MaxRAM=64g")).containsEntry("MaxHeapSize", mebibytes(2560));
  }

  @Test
  void theUsersOptionsWin() {
    assertThat(flags("-Xmx3g\n-XX:+UseG1GC"))
        .containsEntry("MaxHeapSize", mebibytes(3072))
        .containsEntry("UseG1GC", "true")
        .containsEntry("UseSerialGC", "false");
  }

  private static Map<String, String> flags(String options) {
    List<String> command = List.of(Folders.root().resolve("baton").toString(), "run", "--help");
    Map<String, String> environment =
        Map.of("BATON_SKIP_BUILD", "1", "BATON_OPTS", options + " -XX:+PrintFlagsFinal");
    return FLAG.matcher(Program.run(command, environment).expect(0).out())
        .results()
        .collect(toMap(flag -> flag.group(1), flag -> flag.group(2)));
  }

  private static String mebibytes(long count) {
    return Long.toString(count << 20);
  }
}
