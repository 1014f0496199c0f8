package dev.baton.node.altinity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.coordinator.table.TableId;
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
      {"file":"b.1","pos":4}                                 | has no GTIDs
      {"file":"b.1","gtids":null}                            | has no GTIDs
      {"gtids":"G","snapshot":true}                          | during a snapshot
      {"gtids":"G","snapshot":"INITIAL"}                     | during a snapshot
      {"gtids":"G","incremental_snapshot_collections":"a.b"} | during a snapshot
      {"gtids":"0-1-56"}                                     | is damaged
      {"gtids":                                              | is not JSON
      """)
  void refusesOneThatBatonCannotGoOnFrom(String json, String why) {
    assertThatThrownBy(offset(json)::gtids).hasMessageContainingAll("IMPORT_REFUSED", why);
  }

  @Test
  void aKeyNamesItsConnector() {
    assertThat(Offset.owner("[\"a-1\",{\"server\":\"x\"}]")).isEqualTo("a-1");
    assertThat(Offset.owner("{\"schema\":null,\"payload\":[\"\\\"engine\\\"\",{}]}"))
        .isEqualTo("engine");
  }

  private static Offset offset(String json) {
    return new Offset(new TableId("sink", "offsets"), "", json.replace("\"G", "\"" + GTIDS));
  }
}
