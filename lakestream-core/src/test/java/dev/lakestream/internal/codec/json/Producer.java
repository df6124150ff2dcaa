package dev.lakestream.internal.codec.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.codec.base.LongRange;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.testing.RandomRows;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;

/** Writes random records as the encoder would, but for a quirk now and then. Some spoil them. */
final class Producer {
  private static final String SYNTAX = "{}[]\":,\\/.-+eEu0123456789 TZn\t\f\0";
  private static final String[] ODD_VALUES =
      """
      null true false TRUE nul truee 0 -0 -0.0 00 01 -01 - +1 1. .5 1.0 1.50 1e2 1E+2 1e-2 1e 1e400
      127 128 -128 -129 32768 2147483648 99999999 100000000 999999999999999999 0.000000000000000001
      9223372036854775807 9223372036854775808 -9223372036854775808 18446744073709551617 1234
      "" "1" "1.0" "true" "NaN" "QQ==" "QQ" "a\\/b" "\\u0041" "\\u001f" "\\u001F" "\\ud83d\\ude00"
      "\\ud83d" "\\x" "\\u12g4" "\\u00İ0" "é\\n" {} [] [1,] [,1] {"a":1,} {"a"} {"a":[1,{"b":"\\""}]}
      [1} {"a":1,"a":2} {"1":1,"1.0":1} "2024-02-29" "2023-02-29" "1900-02-29" "2026-13-01"
      "2026-00-01" "2026-04-31" "2026-01-00" "+2026-01-01" "0000-01-01" "23:59:59" "24:00:00"
      "00:60:00" "00:00:60" "00:00" "00:00:00." "00:00:00.0" "00:00:00.0001" "00:00:00.1000000"
      "2026-01-31T00:00:00.1234567" "2026-01-31T00:00:00+01:00" "2026-01-31t00:00:00z"
      """
          .split("\\s+");

  private final Random random;
  private final int rarity;

  /** One choice in {@code rarity} is a quirk. */
  Producer(Random random, int rarity) {
    this.random = random;
    this.rarity = rarity;
  }

  byte[] record(List<Column> columns) {
    return (space() + row(columns) + space()).getBytes(UTF_8);
  }

  byte[] damaged(byte[] record) {
    StringBuilder bytes = new StringBuilder(new String(record, ISO_8859_1));
    int at = random.nextInt(bytes.length());
    char sign = SYNTAX.charAt(random.nextInt(SYNTAX.length()));
    switch (random.nextInt(7)) {
      case 0 -> bytes.setCharAt(at, (char) random.nextInt(256));
      case 1 -> bytes.setCharAt(at, sign);
      case 2 -> bytes.insert(at + 1, sign);
      case 3 -> bytes.setCharAt(at, (char) (bytes.charAt(at) ^ (1 << random.nextInt(8))));
      case 4 -> bytes.deleteCharAt(at);
      case 5 -> bytes.insert(at, bytes.substring(at, random.nextInt(at, bytes.length() + 1)));
      default -> bytes.delete(at, random.nextInt(at, bytes.length() + 1));
    }
    return bytes.toString().getBytes(ISO_8859_1);
  }

  private String row(List<Column> fields) {
    List<String> members = new ArrayList<>();
    for (Column field : fields) {
      for (int copies = quirk() ? random.nextInt(3) : 1; copies > 0; copies--) {
        members.add(name(field.name()) + space() + ":" + space() + value(field));
      }
      if (quirk()) {
        members.add("\"undeclared\":" + oddValue());
      }
    }
    if (quirk()) {
      Collections.shuffle(members, random);
    }
    return joined("{", members, "}");
  }

  private String name(String name) {
    String quoted = '"' + name.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    if (!quirk()) {
      return quoted;
    }
    return random.nextBoolean()
        ? quoted.toUpperCase(Locale.ROOT)
        : String.format("\"\\u%04x%s", (int) name.charAt(0), quoted.substring(2));
  }

  private String value(Column column) {
    List<Column> children = column.type().children();
    if (quirk()) {
      return oddValue();
    } else if (column.nullable() && random.nextInt(8) == 0) {
      return "null";
    } else if (children.isEmpty()) {
      return scalar(column.type(), false);
    } else if (column.type().kind() == Kind.ROW) {
      return row(children);
    }
    boolean isMap = column.type().kind() == Kind.MAP;
    List<String> members = new ArrayList<>();
    for (int left = random.nextInt(3); left > 0; left--) {
      String key = isMap ? scalar(children.get(0).type(), true) + space() + ":" + space() : "";
      members.add(key + value(children.get(children.size() - 1)));
    }
    return isMap ? joined("{", members, "}") : joined("[", members, "]");
  }

  private String scalar(ColumnType type, boolean isMapKey) {
    ByteBuilder out = new ByteBuilder(0);
    new ScalarEncoder(type, isMapKey).encode(anyValue(type), 0, out);
    String text = new String(out.toArray(), UTF_8);
    if (random.nextInt(rarity) > 1) {
      return text;
    }
    return switch (random.nextInt(6)) {
      case 0 -> text.replace(' ', 'T');
      case 1 -> text.replaceFirst("(Z?\"?)$", text.contains(".") ? "0$1" : ".0$1");
      case 2 -> text.replaceFirst(".(Z?\"?)$", "$1");
      case 3 -> text.contains("Z") ? text.replace("Z", "") : text.replaceFirst("\"$", "Z\"");
      case 4 -> text.startsWith("\"") ? text.replace("\"", "") : '"' + text + '"';
      default -> text + "e0";
    };
  }

  /** Most random dates would be far from any year of four digits. */
  private ValueVector anyValue(ColumnType type) {
    long day = LocalDate.of(random.nextInt(10_000), 1, 1).toEpochDay() + random.nextInt(366);
    long step = LongRange.of(type).step();
    long micros = day * LongRange.MICROS_PER_DAY + random.nextLong(LongRange.MICROS_PER_DAY);
    return switch (random.nextInt(4) == 0 ? Kind.STRING : type.kind()) {
      case DATE -> LongVector.repeating(day, 1);
      case TIMESTAMP, TIMESTAMP_LTZ -> LongVector.repeating(micros / step * step, 1);
      default -> RandomRows.rows(List.of(Column.of("v", type, false)), 1, random).field(0);
    };
  }

  private String joined(String opening, List<String> members, String closing) {
    return members.stream()
        .map(member -> space() + member + space())
        .collect(Collectors.joining(",", opening + space(), closing));
  }

  private String oddValue() {
    return ODD_VALUES[random.nextInt(ODD_VALUES.length)];
  }

  private String space() {
    return quirk() && random.nextBoolean() ? " \t\r\n ".substring(random.nextInt(5)) : "";
  }

  private boolean quirk() {
    return random.nextInt(rarity) == 0;
  }
}
