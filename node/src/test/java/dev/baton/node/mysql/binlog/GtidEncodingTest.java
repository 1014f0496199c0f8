package dev.baton.node.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GtidEncodingTest {
  private static final String A = "00000000-0000-0000-0000-00000000000a";
  private static final String B = "fe11fa47-71ca-11e1-9e33-c80aa9429562";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        A + ":1-4:7:9-12," + B + ":1",
        A + ":1-4," + A + ":blue:2-3:8," + B + ":a_2:5"
      })
  void asksForTheSameTransactionsAsTheClientsOwnParserWould(String gtids) throws IOException {
    assertThat(GtidEncoding.dump(1, dev.baton.node.mysql.GtidSet.parse(gtids).ranges()))
        .isEqualTo(request(new GtidSet(gtids)));
  }

  private static byte[] request(GtidSet gtids) throws IOException {
    return new DumpBinaryLogGtidCommand(1, "", 4, gtids).toByteArray();
  }
}
