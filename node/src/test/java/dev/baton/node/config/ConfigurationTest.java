package dev.baton.node.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.baton.coordinator.table.TableId;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest {
  private static final long MIB = 1 << 20;
  private static final String FLAT =
      """
      name: shop
      database.hostname: db1,db2:3307
      database.user: baton
      database.include.list: shop,café
      clickhouse.server.urls: http://ch1:8123/,https://ch2:8443
      keeper.connect: k1,k2:9181/baton
      """;
  private static final String PROPERTIES = FLAT.replace(": ", "=");

  @TempDir Path folder;
  private long heap = 1024 * MIB;

  @Test
  void fillsInDefaults() throws IOException {
    Configuration configuration = read("a.yaml", FLAT);
    Settings settings = configuration.settings();
    assertThat(configuration.warnings()).isEmpty();
    assertThat(settings.node().id().value()).isEqualTo("box-7400");
    assertThat(settings.node().advertised()).hasToString("127.0.0.1:7400");
    assertThat(settings.keeper().orElseThrow().connect()).isEqualTo("k1:2181,k2:9181/baton");
    assertThat(settings.source().servers())
        .containsExactly(new Address("db1", 3306), new Address("db2", 3307));
    assertThat(settings.target().servers().urls())
        .containsExactly(URI.create("http://ch1:8123"), URI.create("https://ch2:8443"));
    assertThat(settings.ledger())
        .isEqualTo(new StoreSettings(settings.target().servers(), new TableId("baton", "state")));
    assertThat(settings.buffer().maxBytes()).isEqualTo(heap / 10);
    assertThat(settings.buffer().readQueueBytes()).isEqualTo(4 * MIB);
    assertThat(settings.buffer().preparedBytes()).isEqualTo(32 * MIB);
  }

  @Test
  void whatAnEditorOrAWebPageLeavesInItIsNamedWithItsLine() throws IOException {
    assertThatThrownBy(() -> read("a.yaml", "```yaml\n" + FLAT + "```\n"))
        .hasMessageContaining("line 1: ``` belongs");
    assertThatThrownBy(() -> read("a.yaml", FLAT.replace("shop,café", "“shop”")))
        .hasMessageContaining("line 4: database.include.list is in curly quotes");
    assertThatThrownBy(() -> read("a.yaml", FLAT + "\u001a"))
        .hasMessageContaining("line 7 holds the control character U+001A");
    assertThatThrownBy(() -> read("a.yaml", "\r\n")).hasMessageContaining("is empty");
    Path latin =
        Files.writeString(folder.resolve("a.properties"), PROPERTIES, StandardCharsets.ISO_8859_1);
    assertThatThrownBy(() -> Configuration.read(latin, List.of()))
        .hasMessageContaining("line 4 is not UTF-8");
  }

  @Test
  void everyWayOfWritingItMeansTheSame() throws IOException {
    Configuration flat = read("a.yaml", FLAT);
    String nested =
        """
        ---
        name: "shop"
        database:
          hostname: [db1, "db2:3307"]
          port: "3306"
          user: baton
          include.list:
            - shop
            - café
        table:
        clickhouse: {server: {urls: "http://ch1:8123, https://ch2:8443"}, cluster: ~}
        keeper.connect: k1,
          k2:9181/baton
        """;
    assertThat(read("b.yml", nested).settings()).isEqualTo(flat.settings());
    assertThat(read("b.yml", FLAT.replace(",", ",\u00A0")).settings()).isEqualTo(flat.settings());
    assertThat(read("c.yaml", "\uFEFF" + FLAT.replace("\n", "  \r\n")).settings())
        .isEqualTo(flat.settings());
    assertThat(
            read("d.properties", "\uFEFF# c\n" + PROPERTIES.replace(",", ",\\\r\n  ")).settings())
        .isEqualTo(flat.settings());
    assertThat(read(Files.writeString(folder.resolve("e.yaml"), FLAT, UTF_16)).settings())
        .isEqualTo(flat.settings());
  }

  @ParameterizedTest
  @ValueSource(strings = {"0123", "no", "1e3", "null", "0x1F", "1_000", "a,b", "pä$1#x", "${x"})
  void passwordsStayAsTyped(String password) throws IOException {
    Settings yaml = read("a.yaml", FLAT + "database.password: " + password).settings();
    Settings properties =
        read("a.properties", PROPERTIES + "database.password=" + password).settings();
    assertThat(yaml.source().password().reveal()).isEqualTo(password);
    assertThat(properties.source().password().reveal()).isEqualTo(password);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "database.password: !hunter2",
        "database.password: &hunter2",
        "database.password: *hunter2",
        "database.password: @hunter2",
        "database.password: [hunter2]",
        "database.password: {hunter2}",
        "database.password: \"hunter2",
        "database.password: \"\\xhunter2\"",
        "database.password: hunter2: x",
        "database.password:hunter2",
        "database.password:\u00A0hunter2\nacks: 1",
        "database.password=hunter2: x",
        "database.pasword: hunter2",
        "\tdatabase.password: hunter2",
        "database.port: hunter2",
        "log.level: info\n  database.password=hunter2",
        "offset.storage.jdbc.url: http://u:hunter2@ch:8123",
        "offset.storage.jdbc.url: jdbc:clickhouse://ch:8123?password=hunter2",
      })
  void yamlMistakesNameTheLineAndNoSecret(String line) {
    assertThat(errors("a.yaml", FLAT + line + "\n"))
        .singleElement()
        .asString()
        .contains("a.yaml, line 7")
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hunter2",
        "database.password=a\\hunter2",
        "database.password=\\uhunter2",
        "table.include.list=shop.t\\d+",
        "table.include.list=\"shop.t\"",
        "table.include.list=shop.t # the big one",
        "name=again",
      })
  void propertiesThatWouldBeMisreadAreErrors(String line) {
    assertThat(errors("a.properties", PROPERTIES + line + "\n"))
        .singleElement()
        .asString()
        .contains("a.properties, line 7")
        .doesNotContain("hunter2");
  }

  @Test
  void listsAllMistakesAtOnce() {
    String file =
        """
        name: shop
        database.hostnme: db
        database:
          user: a
        database.user: b
        clickhose:
          server.urls: http://ch:8123
        """;
    assertThat(errors("a.yaml", file))
        .map(line -> line.replace(folder + "/", ""))
        .containsExactly(
            "a.yaml, line 2: database.hostnme is not a known key. Did you mean database.hostname?",
            "a.yaml, line 5: database.user is set twice; see a.yaml, line 4. Keep one.",
            "a.yaml, line 6: clickhose.server.urls is not a known key."
                + " Did you mean clickhouse.server.urls?",
            "a.yaml: clickhouse.server.urls is missing."
                + " Set it to the replicas' HTTP addresses, such as http://127.0.0.1:8123.",
            "a.yaml: database.hostname is missing. Set it to the host of MySQL.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "name=a/b | must start with a letter",
        "node.id=.. | must start with a letter",
        "acks=0 | may be lost",
        "max.in.flight.batches=17 | from 1 to 16",
        "buffer.max.bytes=16MB | with no unit",
        "http.port=7400 | equals grpc.port",
        "bind.address=0.0.0.0 | Set api.token",
        "advertised.host=box:7400 | without a port",
        "api.token=two words | fit in a header",
        "ignore_delete=maybe | true or false",
        "compression.type=snappy | lz4, zstd, gzip, none",
        "table.include.list=shop.a,*.b | (item 2) is not a regular expression",
        "column.exclude.list=users.ssn | database.table.column",
        "clickhouse.database.override.map=a:b,a:c | twice",
        "clickhouse.server.urls=ch:8123 | not an HTTP URL",
        "clickhouse.server.urls=http://ch | no valid port",
        "clickhouse.server.urls=http://ch:8123/shop | has a path",
        "database.hostname=db:99999 | not an address",
        "keeper.connect=a/x,b | path in the middle",
        "database.password=${env:UNSET} | UNSET, which is not set",
        "database.password=${file:absent} | absent does not exist",
        "database.ssl.keystore=absent | names a file that does not exist",
        "database.ssl.keystore=a.yaml | neither PEM, PKCS12 nor JKS",
        "keeper.auth=digest:user:password | no other colon",
        "keeper.ssl.mode=preferred | must be one of disabled",
        "verify.interval=60 | with its unit",
      })
  void refuses(String override, String cause) {
    assertThat(errors("a.yaml", FLAT, override))
        .singleElement()
        .asString()
        .startsWith("command line: " + override.substring(0, override.indexOf('=')))
        .contains(cause);
  }

  @Test
  void placeholdersAreFilledOnce() throws IOException {
    Files.writeString(folder.resolve("secret"), " s3 \r\n");
    String file = FLAT + "database.password: ${env:PW}\nclickhouse.server.password: ${file:secret}";
    Settings settings = read("a.yaml", file).settings();
    assertThat(settings.source().password().reveal()).isEqualTo("$1\\${env:PW}");
    assertThat(settings.target().servers().password().reveal()).isEqualTo(" s3 ");
    assertThat(settings.toString()).doesNotContain("s3", "PW");
  }

  @Test
  void theIntervalTakesAUnitOrZero() throws IOException {
    assertThat(read("a.yaml", FLAT, "verify.interval=6h").settings().verifyInterval())
        .contains(java.time.Duration.ofHours(6));
    assertThat(read("a.yaml", FLAT, "verify.interval=0s").settings().verifyInterval()).isEmpty();
    assertThat(read("a.yaml", FLAT).settings().verifyInterval()).contains(Duration.ofHours(6));
  }

  @Test
  void theLastOverrideWins() throws IOException {
    Settings settings =
        read(
                "a.yaml",
                FLAT,
                "name=x",
                "name=y",
                "keeper.connect=",
                "bind.address=::",
                "api.token=a=")
            .settings();
    assertThat(settings.name()).isEqualTo("y");
    assertThat(settings.keeper()).isEmpty();
    assertThat(settings.node().token()).contains(new Secret("a="));
    assertThat(settings.node().advertisedHost()).isEqualTo("box");
  }

  @Test
  void readsListsOfPatternsAndMaps() throws IOException {
    String file =
        FLAT
            + """
            table.include.list: shop\\.t\\d{1,3}, shop.a\\,b,
            clickhouse.database.override.map:
              shop: mirror
            """;
    CaptureConfig capture = read("a.yaml", file).settings().capture();
    assertThat(capture.tableInclude()).containsExactly("shop\\.t\\d{1,3}", "shop.a,b");
    assertThat(capture.databaseOverrides()).isEqualTo(Map.of("shop", "mirror"));
  }

  @Test
  void storesTakeJdbcUrls() throws IOException {
    StoreSettings ledger =
        read(
                "a.yaml",
                FLAT,
                "clickhouse.server.password=targets",
                "offset.storage.jdbc.url=jdbc:clickhouse://a/ops?ssl=true,http://[::1]:8124",
                "offset.storage.jdbc.user=other",
                "offset.storage.jdbc.offset.table.name=ledger")
            .settings()
            .ledger();
    List<URI> urls = List.of(URI.create("https://a:8443"), URI.create("http://[::1]:8124"));
    assertThat(ledger.servers())
        .isEqualTo(new Servers(urls, "other", new Secret(""), ledger.servers().tls()));
    assertThat(ledger.table()).isEqualTo(new TableId("ops", "ledger"));
  }

  @ParameterizedTest
  @ValueSource(longs = {32 * MIB + 17, 256 * MIB - 1, 512 * MIB, 65536 * MIB})
  void defaultsFitAnyHeap(long bytes) throws IOException {
    heap = bytes;
    assertThat(read("a.yaml", FLAT).warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "buffer.max.bytes=1000000000, buffer.max.bytes",
    "max.queue.size.in.bytes=1000000000, max.queue.size.in.bytes"
  })
  void lowersWhatTheHeapCannotHold(String override, String lowered) throws IOException {
    heap = 256 * MIB;
    Configuration configuration = read("a.yaml", FLAT, override);
    BufferSettings buffer = configuration.settings().buffer();
    assertThat(configuration.warnings()).singleElement().asString().startsWith(lowered + " is low");
    assertThat(buffer.preparedBytes() + buffer.encodedBytes() + buffer.maxBytes())
        .isBetween(heap * 49 / 100, heap / 2);
  }

  @Test
  void explainsFilesThatCannotBeRead() throws IOException {
    Path latin = Files.writeString(folder.resolve("a.yaml"), FLAT, ISO_8859_1);
    assertThatThrownBy(() -> read(latin)).hasMessageContaining("Save it as UTF-8");
    assertThatThrownBy(() -> read(folder.resolve("b"))).hasMessageContaining("does not exist");
    assertThatThrownBy(() -> read("c.conf", PROPERTIES)).hasMessageContaining(".properties");
    assertThatThrownBy(() -> read("d.yaml", "x: &a {x: *a}")).hasMessageContaining("known key");
  }

  @Test
  void aClientNeedsNoPasswordOfTheServers() throws IOException {
    Path file = Files.writeString(folder.resolve("a.yaml"), FLAT + "database.password: ${file:no}");
    assertThat(ClientSettings.read(file, List.of("bind.address=0.0.0.0")).ownAddress())
        .hasToString("127.0.0.1:7400");
  }

  private List<String> errors(String name, String text, String... overrides) {
    return assertThrows(ConfigurationException.class, () -> read(name, text, overrides))
        .getMessage()
        .lines()
        .toList();
  }

  private Configuration read(String name, String text, String... overrides) throws IOException {
    return read(Files.writeString(folder.resolve(name), text), overrides);
  }

  private Configuration read(Path file, String... overrides) {
    Host host = new Host(Map.of("PW", "$1\\${env:PW}"), heap, () -> Optional.of("box"));
    return Configuration.read(file, List.of(overrides), host);
  }
}
