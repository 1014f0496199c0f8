package dev.baton.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.coordinator.problem.Code;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DocsTest {
  @Test
  void theProblemsPageListsEveryCodeAndNoOther() throws IOException {
    List<String> listed =
        Pattern.compile("(?m)^\\| `([A-Z_]+)` \\|")
            .matcher(Files.readString(Path.of("../docs/problems.md")))
            .results()
            .map(match -> match.group(1))
            .toList();

    assertThat(listed)
        .containsExactlyInAnyOrderElementsOf(Arrays.stream(Code.values()).map(Code::name).toList());
  }
}
