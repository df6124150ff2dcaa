package dev.lakestream.materialize.copies;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ByteBuffers;

/** Reads tables with Iceberg's own reader. */
public final class IcebergRows {
  private IcebergRows() {}

  static Table table(CopyLake lake, String name) {
    return lake.warehouse
        .tablePlace()
        .orElseThrow()
        .catalog()
        .loadTable(TableIdentifier.of(lake.id.namespace(), name));
  }

  /** As {@link TargetContract#rows}. */
  public static List<String> of(Table table, String... columns) throws IOException {
    List<String> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      for (Record record : records) {
        rows.add(
            Stream.of(columns)
                .map(record::getField)
                .map(
                    value ->
                        value instanceof ByteBuffer bytes
                            ? new String(ByteBuffers.toByteArray(bytes), UTF_8)
                            : String.valueOf(value))
                .collect(Collectors.joining("|")));
      }
    }
    return rows;
  }
}
