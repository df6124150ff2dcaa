package dev.lakestream.internal.read.decode;

import dev.lakestream.internal.catalog.ValueSchemas;
import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.Reshaping;
import dev.lakestream.internal.vector.StructVector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Encodes the rows of a compacted file again, each under the version that it was written with. */
record ValueRebuilder(ValueSchemas schemas, List<Column> columns) {
  /** The rows of one version, in its shape, and how many of them have been passed. */
  private static final class Part {
    final RowCodec codec;
    final StructVector rows;
    int next;

    Part(RowCodec codec, StructVector rows) {
      this.codec = codec;
      this.rows = rows;
    }
  }

  /** {@code read} has the {@code columns}. */
  BytesVector rebuild(StructVector read) {
    int size = read.size();
    BytesVector raw = (BytesVector) read.field(columns.indexOf(StreamColumns.RAW));
    LongVector tombstones = (LongVector) read.field(columns.indexOf(StreamColumns.TOMBSTONE));
    int[] versions = versions(read);
    Part[] parts = new Part[Arrays.stream(versions).max().orElse(0) + 1];
    ByteBuilder bytes = new ByteBuilder(Math.toIntExact(read.sizeInBytes() * 3 / 2));
    int[] bounds = new int[size + 1];
    for (int row = 0; row < size; row++) {
      if (parts[versions[row]] == null) {
        parts[versions[row]] = part(read, versions, versions[row]);
      }
      Part part = parts[versions[row]];
      if (!raw.isNull(row)) {
        bytes.write(raw.data(), raw.start(row), raw.length(row));
      } else if (tombstones.get(row) == 0) {
        part.codec.encode(part.rows, part.next, bytes);
      }
      part.next++;
      bounds[row + 1] = bytes.size();
    }
    BytesVector values = BytesVector.over(bytes.array(), size);
    for (int row = 0; row < size; row++) {
      if (tombstones.get(row) == 0) {
        values.appendSlice(bounds[row], bounds[row + 1] - bounds[row]);
      } else {
        values.appendNull();
      }
    }
    return values;
  }

  private int[] versions(StructVector read) {
    int field = columns.indexOf(StreamColumns.SCHEMA_VERSION);
    LongVector stated = field < 0 ? null : (LongVector) read.field(field);
    int[] versions = new int[read.size()];
    Arrays.setAll(
        versions,
        row -> stated == null || stated.isNull(row) ? 1 : Math.toIntExact(stated.get(row)));
    return versions;
  }

  private Part part(StructVector read, int[] versions, int version) {
    int[] rows =
        IntStream.range(0, versions.length).filter(row -> versions[row] == version).toArray();
    StructVector own = rows.length == versions.length ? read : (StructVector) read.select(rows);
    return new Part(schemas.codec(version), Reshaping.rows(own, columns, schemas.columns(version)));
  }
}
