package dev.baton.node.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.node.config.TargetSettings.Compression;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UploadTest {
  /** It must not throw: the client would then drop the bytes that it has yet to compress. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCancelledUploadEndsAsUsualButForItsLastByte(boolean finish) throws IOException {
    byte[] rows = new byte[200_000];
    new Random(1).nextBytes(rows);
    for (int cut : List.of(0, 1, 65_536, rows.length - 1, rows.length)) {
      List<ByteBuffer> pieces =
          List.of(ByteBuffer.wrap(rows, 0, cut), ByteBuffer.wrap(rows, cut, rows.length - cut));
      ByteArrayOutputStream sent = new ByteArrayOutputStream();

      new Upload(pieces, CompletableFuture.completedFuture(finish))
          .writeTo(sent, new byte[0], Compression.NONE);

      assertThat(sent.toByteArray()).isEqualTo(Arrays.copyOf(rows, rows.length - (finish ? 0 : 1)));
    }
  }
}
