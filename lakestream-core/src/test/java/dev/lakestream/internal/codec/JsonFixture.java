package dev.lakestream.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnParser;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;

/** A JSON codec, and the rows that it fills. */
record JsonFixture(RowCodec codec, StructVector rows) {
  static JsonFixture of(String columns) {
    return of(ColumnParser.parse(columns));
  }

  static JsonFixture of(List<Column> columns) {
    return new JsonFixture(Format.JSON.codec(columns), StructVector.of(columns, 0));
  }

  /** Decodes from the middle of an array, between bytes that would spoil the record. */
  void decode(byte[] record) {
    byte[] padded = new byte[record.length + 5];
    System.arraycopy(record, 0, padded, 3, record.length);
    codec.decode(padded, 3, record.length, rows);
  }

  byte[] encode(StructVector source, int row) {
    ByteBuilder out = new ByteBuilder(0);
    codec.encode(source, row, out);
    return out.toArray();
  }

  /** Decodes the record and encodes its row. */
  String rewrite(String record) {
    decode(record.getBytes(UTF_8));
    return new String(encode(rows, rows.size() - 1), UTF_8);
  }

  String refusal(String record) {
    return refusal(record.getBytes(UTF_8));
  }

  String refusal(byte[] record) {
    long before = rows.sizeInBytes();
    String reason = assertThrows(BadRecordException.class, () -> decode(record)).getMessage();
    assertThat(rows.sizeInBytes()).isEqualTo(before);
    return reason;
  }
}
