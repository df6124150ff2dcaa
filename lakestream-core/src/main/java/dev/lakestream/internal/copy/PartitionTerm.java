package dev.lakestream.internal.copy;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import org.apache.iceberg.transforms.Transforms;

/**
 * One term of option {@code partition-by}.
 *
 * @param width how many buckets, or what to truncate to; else 0
 */
public record PartitionTerm(List<String> path, Transform transform, int width) {
  static final String EXPECTED =
      "columns, or year(c), month(c), day(c), hour(c), bucket(N, c) and truncate(N, c), separated by commas";

  private static final String TERM =
      "(\\w+)\\s*\\(\\s*(?:(\\d+)\\s*,\\s*)?COLUMN\\s*(?:,\\s*(\\d+)\\s*)?\\)|COLUMN"
          .replace("COLUMN", Terms.COLUMN);

  /** Iceberg's transforms. The names are stored. */
  public enum Transform {
    IDENTITY,
    YEAR,
    MONTH,
    DAY,
    HOUR,
    BUCKET,
    TRUNCATE;

    public org.apache.iceberg.transforms.Transform<Object, ?> inIceberg(int width) {
      return switch (this) {
        case IDENTITY -> Transforms.identity();
        case YEAR -> Transforms.year();
        case MONTH -> Transforms.month();
        case DAY -> Transforms.day();
        case HOUR -> Transforms.hour();
        case BUCKET -> Transforms.bucket(width);
        case TRUNCATE -> Transforms.truncate(width);
      };
    }
  }

  static List<PartitionTerm> parseAll(String text) {
    return Terms.parse(text, TERM, PartitionTerm::read);
  }

  /** Spark spells the transforms of time in the plural, and Trino puts the width last. */
  private static PartitionTerm read(MatchResult term) {
    if (term.group(1) == null) {
      return new PartitionTerm(Terms.path(term.group(5)), Transform.IDENTITY, 0);
    }
    Transform transform =
        Transform.valueOf(term.group(1).toUpperCase(Locale.ROOT).replaceFirst("S$", ""));
    List<Integer> widths =
        Stream.of(term.group(2), term.group(4))
            .filter(Objects::nonNull)
            .map(Integer::valueOf)
            .toList();
    boolean needsWidth = transform == Transform.BUCKET || transform == Transform.TRUNCATE;
    if (widths.size() != (needsWidth ? 1 : 0) || widths.contains(0)) {
      throw new IllegalArgumentException(term.group());
    }
    return new PartitionTerm(Terms.path(term.group(3)), transform, needsWidth ? widths.get(0) : 0);
  }
}
