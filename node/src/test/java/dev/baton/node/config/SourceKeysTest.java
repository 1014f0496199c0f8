package dev.baton.node.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceKeysTest {
  private static final long MIB = 1 << 20;
  private static final String SHARED =
      """
      name: shop
      database.user: baton
      database.port: 3307
      clickhouse.server.urls: http://ch:8123
      """;
  private static final String TWO =
      SHARED
          + """
      sources.us.database.hostname: us-1
      sources.us.database.user: reader
      sources.eu.database.hostname: eu-1,eu-2:3306
      """;

  @TempDir Path folder;

  @Test
  void eachSourceInheritsWhatItDoesNotSetAndGetsItsShareOfTheHeap() throws IOException {
    assertThat(read(TWO, 1000).sources())
        .extracting(
            Settings::name,
            it -> it.source().user(),
            it -> it.source().servers().toString(),
            it -> it.buffer().maxBytes())
        .containsExactly(
            tuple("shop:eu", "baton", "[eu-1:3307, eu-2:3306]", 50 << 20),
            tuple("shop:us", "reader", "[us-1:3307]", 50 << 20));
  }

  @Test
  void batchesComeLessOftenAsMoreSourcesShareTheTargets() throws IOException {
    String more = "sources.a.database.hostname: a\nsources.b.database.hostname: b\n";
    assertThat(read(TWO, 1000).settings().buffer().flushTime()).hasMillis(250);
    assertThat(read(TWO + more, 1000).settings().buffer().flushTime()).hasMillis(500);
  }

  @Test
  void nestedKeysMeanTheSame() throws IOException {
    String nested =
        SHARED
            + """
        sources:
          eu:
            database:
              hostname: [eu-1, "eu-2:3306"]
          us:
            database.hostname: us-1
            database.user: reader
        """;
    assertThat(read(nested, 1000).sources()).isEqualTo(read(TWO, 1000).sources());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "sources.asia.database.user: a | sources.asia.database.hostname is missing",
        "sources.eu.database.hostnme: a | Did you mean sources.eu.database.hostname?",
        "sources.eu.database.port: many | line 8: sources.eu.database.port",
        "sources.eu.acks: all | sources.eu.acks is not a known key",
        "sources.e/u.database.hostname: a | line 8: the key has"
      })
  void aMistakeIsNamedWithItsSource(String line, String message) {
    assertThatThrownBy(() -> read(TWO + line, 1000)).hasMessageContaining(message);
  }

  @Test
  void aSourcesPasswordIsNeverPrinted() throws IOException {
    assertThat(read(TWO + "sources.eu.database.password: sesame", 1000).toString())
        .contains("eu-1")
        .doesNotContain("sesame");
    assertThatThrownBy(() -> read(TWO + "sources.eu.database.pasword: sesame", 1000))
        .hasMessageContaining("pasword")
        .hasMessageNotContaining("sesame");
  }

  @Test
  void tooManySourcesForTheHeapAreRefused() {
    assertThatThrownBy(() -> read(TWO, 31)).hasMessageContaining("-Xmx");
  }

  private Configuration read(String text, long heapMebibytes) throws IOException {
    return Configuration.read(
        Files.writeString(folder.resolve("a.yaml"), text),
        List.of(),
        new Host(Map.of(), heapMebibytes * MIB, () -> Optional.of("box")));
  }
}
