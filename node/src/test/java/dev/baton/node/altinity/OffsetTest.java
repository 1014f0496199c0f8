package dev.baton.node.altinity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.coordinator.table.TableId;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OffsetTest {
  private static final String GTIDS = "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-56";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"file":"b.1","pos":4,"gtids":"G","row":2,"event":3}
      {"gtids":"G","snapshot":false}
      {"gtids":"G,\\n","snapshot":"INITIAL","snapshot_completed":true}
      """)
  void givesItsGtids(String json) {
    assertThat(offset(json).gtids()).hasToString(GTIDS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"gtids":"G","snapshot":true}                          | during a snapshot
      {"gtids":"G","snapshot":"INITIAL"}                     | during a snapshot
      {"gtids":"G","incremental_snapshot_collections":"a.b"} | during a snapshot
      {"gtids":"0-1:56"}                                     | is damaged
      {"gtids":                                              | is not JSON
      """)
  void refusesOneThatBatonCannotGoOnFrom(String json, String why) {
    assertThatThrownBy(offset(json)::gtids).hasMessageContainingAll("IMPORT_REFUSED", why);
  }

  @Test
  void aKeyNamesItsConnector() {
    assertThat(OffsetKey.of("[\"a-1\",{\"server\":\"x\"}]")).isEqualTo(new OffsetKey("a-1", "x"));
    assertThat(OffsetKey.of("{\"schema\":null,\"payload\":[\"\\\"engine\\\"\",{}]}"))
        .isEqualTo(new OffsetKey("engine", "embeddedconnector"));
  }

  @ParameterizedTest
  @CsvSource({
    "shop, eu, shop/eu",
    "shop, us, shop/us",
    "shop, , shop/embeddedconnector",
    "shop, asia, ",
    "shop.us, us, shop/us",
    "shop.us, eu, ",
    "twins, , ",
    "a_b, , 'a,b/only'",
    "a_b, other, ",
    "stranger, eu, "
  })
  void theNameAndThePrefixChooseTheOffset(
      String cluster, @Nullable String prefix, @Nullable String expected) {
    Set<OffsetKey> stored =
        Set.of(
            new OffsetKey("shop", "eu"),
            new OffsetKey("shop", "us"),
            new OffsetKey("shop", "embeddedconnector"),
            new OffsetKey("twins", "1"),
            new OffsetKey("twins", "2"),
            new OffsetKey("a,b", "only"));
    assertThat(
            OffsetKey.choose(stored, cluster, Optional.ofNullable(prefix))
                .map(key -> key.name() + "/" + key.prefix()))
        .isEqualTo(Optional.ofNullable(expected));
  }

  private static Offset offset(String json) {
    return new Offset(new TableId("sink", "offsets"), "", json.replace("\"G", "\"" + GTIDS));
  }
}
