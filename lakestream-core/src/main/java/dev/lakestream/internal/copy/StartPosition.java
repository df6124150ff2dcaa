package dev.lakestream.internal.copy;

import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a copy with no table yet begins. */
public sealed interface StartPosition {
  String EXPECTED =
      "earliest, latest, a time with its offset such as 2026-01-31 08:00:00Z, or offsets such as partition:0,offset:42;partition:1,offset:7";

  /** A partition that is not named starts at its earliest offset. */
  record Offsets(Map<Integer, Long> byPartition) implements StartPosition {}

  /** At each partition's first record with that timestamp or a later one. */
  record Time(long millis) implements StartPosition {}

  /** At the end that the stream has when the job first sees the copy. */
  record Latest() implements StartPosition {}

  static StartPosition parse(String text) {
    String compact = text.toLowerCase(Locale.ROOT).replace(" ", "");
    if (compact.matches("earliest(-offset)?")) {
      return new Offsets(Map.of());
    } else if (compact.matches("latest(-offset)?")) {
      return new Latest();
    } else if (!compact.startsWith("partition")) {
      DateTimeFormatter anyOffset =
          new DateTimeFormatterBuilder()
              .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
              .appendPattern("[XXX][X]")
              .toFormatter(Locale.ROOT);
      return new Time(
          OffsetDateTime.parse(
                  text.toUpperCase(Locale.ROOT).replaceFirst("(?<=^.{10}) ", "T"),
                  anyOffset.withResolverStyle(ResolverStyle.STRICT))
              .toInstant()
              .toEpochMilli());
    }
    Pattern place = Pattern.compile("partition:(\\d+),offset:(\\d+)");
    Map<Integer, Long> offsets = new TreeMap<>();
    for (String part : compact.split(";", -1)) {
      Matcher found = place.matcher(part);
      if (!found.matches()
          || offsets.put(Integer.parseInt(found.group(1)), Long.parseLong(found.group(2)))
              != null) {
        throw new IllegalArgumentException(text);
      }
    }
    return new Offsets(offsets);
  }
}
