package dev.lakestream.materialize.internal.run;

import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.parquet.ParquetObject;
import java.util.List;
import java.util.Locale;

/** What some compacted ranges hold. Dead letters do not count as records. */
public record Tally(long records, long deadLetters, long files, long bytes) {
  public static final Tally NOTHING = new Tally(0, 0, 0, 0);

  public static Tally of(List<CompactedRange> ranges) {
    return ranges.stream().map(Tally::of).reduce(NOTHING, Tally::plus);
  }

  private static Tally of(CompactedRange range) {
    return new Tally(
        range.rowCount(),
        range.deadLetterCount(),
        range.files().size(),
        range.files().stream().mapToLong(ParquetObject::size).sum());
  }

  public Tally plus(Tally other) {
    return new Tally(
        records + other.records,
        deadLetters + other.deadLetters,
        files + other.files,
        bytes + other.bytes);
  }

  @Override
  public String toString() {
    String size =
        bytes < 1 << 20
            ? String.format(Locale.ROOT, "%.1f KB", bytes / 1024.0)
            : String.format(Locale.ROOT, "%,.1f MB", bytes / 1024.0 / 1024.0);
    return String.join(
        ", ",
        count(records, "record"),
        count(deadLetters, "dead letter"),
        count(files, "file"),
        size);
  }

  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }
}
