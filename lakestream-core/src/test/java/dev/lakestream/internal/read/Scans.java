package dev.lakestream.internal.read;

import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.testing.Vectors;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Runs scanners to their end. */
public final class Scans {
  private Scans() {}

  public static <B> List<B> batches(StreamScanner<B> scanner) {
    return Stream.iterate(scanner.take(), Objects::nonNull, step -> scanner.take())
        .map(Fetched::batch)
        .filter(Objects::nonNull)
        .toList();
  }

  static List<Object> rows(StreamScanner<RowBatch> scanner) {
    return batches(scanner).stream()
        .flatMap(batch -> Vectors.toJava(batch.rows()).stream())
        .toList();
  }
}
