package dev.baton.node.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.node.config.Secret;
import dev.baton.node.schema.Column;
import dev.baton.node.util.Hashes;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/**
 * Writes the hash of a salt and a value: of a string's bytes as they are sent, or of MySQL's text
 * for a number or a date.
 */
final class HashEncoder implements ValueEncoder {
  private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);

  private final Column column;
  private final ValueEncoder clear;
  private final ValueReader reader;
  private final ValueReader.Kind kind;
  private final byte[] salt;
  private final MessageDigest sha256 = Hashes.sha256();
  private final byte[] digits = new byte[Masking.DIGITS];

  HashEncoder(Column column, ValueEncoder clear, Secret salt) {
    this.column = column;
    this.clear = clear;
    this.reader = new ValueReader(column, clear);
    this.kind = ValueReader.Kind.of(column);
    this.salt = salt.reveal().getBytes(UTF_8);
  }

  /** Adding zero drops the padding of ZEROFILL. */
  static String unpadded(Column column, String value) {
    return ValueReader.Kind.of(column) == ValueReader.Kind.EXACT_NUMBER ? value + " + 0" : value;
  }

  @Override
  public void fromBinlog(byte[] bytes, int from, int to, RowBuffer out) {
    write(
        switch (kind) {
          case EXACT_NUMBER -> US_ASCII.encode(reader.number(bytes, from, to).toPlainString());
          case DATE -> US_ASCII.encode(date(reader.number(bytes, from, to)));
          default -> reader.string(bytes, from, to);
        },
        out);
  }

  @Override
  public String select(String name) {
    return unpadded(column, clear.select(name));
  }

  @Override
  public void fromText(byte[] text, RowBuffer out) {
    boolean printed = kind == ValueReader.Kind.EXACT_NUMBER || kind == ValueReader.Kind.DATE;
    write(printed ? ByteBuffer.wrap(text) : reader.string(text), out);
  }

  private String date(BigDecimal number) {
    // The leading 1 keeps the zeros of an early year.
    String text =
        number
            .add(BigDecimal.TEN.pow(14))
            .setScale(column.scale(), RoundingMode.DOWN)
            .toPlainString();
    String day = text.substring(1, 5) + "-" + text.substring(5, 7) + "-" + text.substring(7, 9);
    return column.type().equals("date")
        ? day
        : day
            + " "
            + text.substring(9, 11)
            + ":"
            + text.substring(11, 13)
            + ":"
            + text.substring(13);
  }

  private void write(ByteBuffer value, RowBuffer out) {
    sha256.update(salt);
    sha256.update(value);
    byte[] hash = sha256.digest();
    for (int i = 0; i < hash.length; i++) {
      digits[2 * i] = HEX[(hash[i] >> 4) & 15];
      digits[2 * i + 1] = HEX[hash[i] & 15];
    }
    out.writeString(digits, 0, digits.length);
  }
}
