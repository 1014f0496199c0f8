package dev.baton.node.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigurationDocsTest {
  private static final Path PAGE = Path.of("../docs/configuration.md");

  @Test
  void theTablesListExactlyTheKeysWithTheirDefaults() throws IOException {
    Map<String, String> defaults = new HashMap<>();
    for (String row : Files.readAllLines(PAGE)) {
      if (row.startsWith("| `")) {
        String[] cells = row.split("\\|", -1);
        Pattern.compile("`([^`]+)`")
            .matcher(cells[1])
            .results()
            .forEach(key -> defaults.put(key.group(1), cells[2].strip()));
      }
    }
    assertThat(defaults).containsOnlyKeys(Arrays.stream(Key.values()).map(Key::toString).toList());
    for (Key key : Key.values()) {
      if (!key.fallback().isEmpty()) {
        assertThat(defaults).containsEntry(key.toString(), "`" + key.fallback() + "`");
      }
    }
  }

  @Test
  void theExampleIsComplete(@TempDir Path folder) throws IOException {
    String example = Files.readString(PAGE).split("```(yaml)?", -1)[1];
    Path file = Files.writeString(folder.resolve("shop.yaml"), example);
    assertThat(Configuration.read(file, List.of("node.id=n1")).settings().name()).isEqualTo("shop");
  }
}
