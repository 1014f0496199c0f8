package dev.baton.node.codec;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The character set of each collation number, as in {@code information_schema.COLLATIONS}. */
final class Collations {
  private static final String NUMBERS =
      """
      armscii8 32 64
      ascii 11 65
      big5 1 84
      binary 63
      cp1250 26 34 44 66 99
      cp1251 14 23 50-52
      cp1256 57 67
      cp1257 29 58-59
      cp850 4 80
      cp852 40 81
      cp866 36 68
      cp932 95-96
      dec8 3 69
      eucjpms 97-98
      euckr 19 85
      gb18030 248-250
      gb2312 24 86
      gbk 28 87
      geostd8 92-93
      greek 25 70
      hebrew 16 71
      hp8 6 72
      keybcs2 37 73
      koi8r 7 74
      koi8u 22 75
      latin1 5 8 15 31 47-49 94
      latin2 2 9 21 27 77
      latin5 30 78
      latin7 20 41-42 79
      macce 38 43
      macroman 39 53
      sjis 13 88
      swe7 10 82
      tis620 18 89
      ucs2 35 90 128-151 159 640-642 2560-2815
      ujis 12 91
      utf16 54-55 101-124 672-674 2816-3071
      utf16le 56 62
      utf32 60-61 160-183 736-738 3072-3327
      utf8mb3 33 76 83 192-215 223 576-579 2048-2303
      utf8mb4 45-46 224-247 255-323 608-611 2304-2559
      """;

  /** What MariaDB adds for a twin that heeds trailing spaces. */
  private static final int NO_PAD = 1024;

  private static final Pattern RANGE = Pattern.compile(" (\\d+)(?:-(\\d+))?");
  private static final Map<Integer, String> CHARSETS = parse();

  private Collations() {}

  /** Empty for a collation that neither MySQL 8.4 nor MariaDB 10.11 ships. */
  static Optional<String> charset(int collation) {
    return Optional.ofNullable(
        CHARSETS.get(collation / NO_PAD == 1 ? collation - NO_PAD : collation));
  }

  private static Map<Integer, String> parse() {
    Map<Integer, String> charsets = new HashMap<>();
    for (String line : NUMBERS.lines().toList()) {
      Matcher range = RANGE.matcher(line);
      while (range.find()) {
        int last = Integer.parseInt(range.group(range.group(2) == null ? 1 : 2));
        for (int number = Integer.parseInt(range.group(1)); number <= last; number++) {
          charsets.put(number, line.substring(0, line.indexOf(' ')));
        }
      }
    }
    return Map.copyOf(charsets);
  }
}
