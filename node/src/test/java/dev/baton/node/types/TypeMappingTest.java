package dev.baton.node.types;

import static dev.baton.node.types.Fixtures.column;
import static dev.baton.node.types.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.node.schema.Column;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeMappingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          # MySQL   | unsigned | nullable | length | scale | target | holds | same encoding
          int       | false | false | 0  | 0 | Int32                            | true  | true
          int       | false | false | 0  | 0 | Nullable(Int32)                  | true  | false
          int       | false | true  | 0  | 0 | Int32                            | false | false
          int       | false | false | 0  | 0 | UInt64                           | false | false
          int       | true  | false | 0  | 0 | Int32                            | false | false
          int       | true  | false | 0  | 0 | Int64                            | true  | false
          int       | false | false | 0  | 0 | Float32                          | false | false
          mediumint | true  | false | 0  | 0 | Int32                            | true  | false
          bigint    | true  | false | 0  | 0 | Decimal(20, 0)                   | true  | false
          bigint    | true  | false | 0  | 0 | Decimal(20, 1)                   | false | false
          tinyint   | false | false | 0  | 0 | Bool                             | false | false
          bit       | false | false | 1  | 0 | Bool                             | true  | false
          decimal   | false | false | 12 | 2 | Decimal(12, 2)                   | true  | true
          decimal   | false | false | 12 | 2 | Decimal64(2)                     | true  | true
          decimal   | false | false | 12 | 2 | Decimal(19, 2)                   | true  | false
          decimal   | false | false | 12 | 2 | Decimal(13, 3)                   | true  | false
          decimal   | false | false | 12 | 2 | Decimal(12, 3)                   | false | false
          float     | false | false | 0  | 0 | Float64                          | true  | false
          double    | false | false | 0  | 0 | Float32                          | false | false
          date      | false | false | 0  | 0 | Date                             | false | false
          datetime  | false | false | 0  | 3 | DateTime64(3, 'Asia/Tokyo')      | true  | true
          datetime  | false | false | 0  | 3 | DateTime64(6)                    | true  | false
          datetime  | false | false | 0  | 3 | DateTime64(2)                    | false | false
          datetime  | false | false | 0  | 3 | DateTime64(9)                    | false | false
          datetime  | false | false | 0  | 0 | DateTime                         | false | false
          timestamp | false | false | 0  | 0 | DateTime('UTC')                  | true  | false
          timestamp | false | false | 0  | 1 | DateTime('UTC')                  | false | false
          varchar   | false | true  | 0  | 0 | LowCardinality(Nullable(String)) | true  | true
          varchar   | false | false | 0  | 0 | Array(String)                    | false | false
          binary    | false | false | 16 | 0 | FixedString(16)                  | true  | false
          binary    | false | false | 16 | 0 | FixedString(17)                  | false | false
          """)
  void judgesExistingTargets(
      String type,
      boolean unsigned,
      boolean nullable,
      int length,
      int scale,
      String target,
      boolean holds,
      boolean sameEncoding) {
    Column column = new Column("c", type, unsigned, nullable, length, scale, "", List.of());

    assertThat(TypeMapping.holds(target, column)).as("holds").isEqualTo(holds);
    assertThat(TypeMapping.sameEncoding(target, column)).as("encoding").isEqualTo(sameEncoding);
  }

  @Test
  void spellsTypesAsClickHouseDoes() {
    Column labels = new Column("c", "set", false, true, 0, 0, "latin1", List.of("a"));

    assertThat(TypeMapping.clickHouseType(labels)).isEqualTo("LowCardinality(Nullable(String))");
    assertThat(TypeMapping.clickHouseType(column("mediumint", false, 0, 0))).isEqualTo("Int32");
    assertThat(TypeMapping.clickHouseType(column("decimal", false, 12, 2)))
        .isEqualTo("Decimal(12, 2)");
    assertThat(TypeMapping.clickHouseType(column("timestamp", true, 0, 3)))
        .isEqualTo("Nullable(DateTime64(3, 'UTC'))");
  }

  @Test
  void refusesWhatItCannotMakeExact() {
    assertThat(TypeMapping.unsupported(text("text", "latin1"))).isEmpty();
    assertThat(TypeMapping.unsupported(text("text", "gb18030_2022"))).isPresent();
    assertThat(TypeMapping.unsupported(text("enum", ""))).isPresent();
    assertThat(TypeMapping.unsupported(text("time /* 5.5 binary format */", ""))).isPresent();
  }
}
