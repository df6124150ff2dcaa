package dev.lakestream.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnParser;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.Vectors;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** A binary codec whose rows are shown, and given, as JSON. */
record CodecFixture(List<Column> columns, RowCodec codec) {
  static CodecFixture of(Format format, String columns) {
    List<Column> parsed = ColumnParser.parse(columns);
    return new CodecFixture(parsed, format.codec(parsed));
  }

  static CodecFixture of(SchemaType type, String text) {
    return of(ExternalSchema.of(type, text));
  }

  static CodecFixture of(ExternalSchema schema) {
    return new CodecFixture(StreamSchema.create(schema.columns()).columns(), schema.codec());
  }

  static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replaceAll("\\s", ""));
  }

  String sql() {
    return Column.toSql(columns);
  }

  /** Decodes from the middle of an array, between bytes that would spoil the record. */
  void decode(byte[] record, StructVector rows) {
    byte[] padded = new byte[record.length + 5];
    Arrays.fill(padded, (byte) 1);
    System.arraycopy(record, 0, padded, 3, record.length);
    codec.decode(padded, 3, record.length, rows);
  }

  StructVector decode(byte[] record) {
    StructVector rows = StructVector.of(columns, 0);
    decode(record, rows);
    return rows;
  }

  byte[] encode(StructVector rows, int row) {
    ByteBuilder out = new ByteBuilder(0);
    codec.encode(rows, row, out);
    return out.toArray();
  }

  /** With ' for ". */
  String read(byte[] record) {
    return new String(JsonFixture.of(columns).encode(decode(record), 0), UTF_8).replace('"', '\'');
  }

  byte[] write(String row) {
    JsonFixture json = JsonFixture.of(columns);
    json.decode(row.replace('\'', '"').getBytes(UTF_8));
    return encode(json.rows(), 0);
  }

  void assertPair(String row, byte[] record) {
    assertThat(read(record)).isEqualTo(row);
    assertThat(write(row)).asHexString().isEqualToIgnoringCase(HexFormat.of().formatHex(record));
  }

  String refusal(byte[] record) {
    StructVector rows = StructVector.of(columns, 0);
    String reason = assertThrows(BadRecordException.class, () -> decode(record, rows)).getMessage();
    assertThat(rows.sizeInBytes()).isZero();
    return reason;
  }

  String writeRefusal(String row) {
    JsonFixture json = JsonFixture.of(columns);
    json.decode(row.replace('\'', '"').getBytes(UTF_8));
    return assertThrows(BadRecordException.class, () -> encode(json.rows(), 0)).getMessage();
  }

  /** Damaged copies of a good record give a row that can be written, or harm no other row. */
  void assertSurvivesDamage(byte[] record, Random random) {
    StructVector rows = decode(record);
    Object good = Vectors.toJava(rows, 0);
    for (int attempt = 0; attempt < 20; attempt++) {
      long before = rows.sizeInBytes();
      boolean accepted = true;
      try {
        decode(damaged(record, random), rows);
      } catch (BadRecordException e) {
        accepted = false;
      }
      if (accepted) {
        int last = rows.size() - 1;
        assertThat(Vectors.toJava(decode(encode(rows, last)), 0))
            .isEqualTo(Vectors.toJava(rows, last));
      } else {
        assertThat(rows.sizeInBytes()).isEqualTo(before);
      }
      decode(record, rows);
      assertThat(Vectors.toJava(rows, rows.size() - 1)).isEqualTo(good);
    }
  }

  static byte[] damaged(byte[] record, Random random) {
    int length = random.nextInt(4) == 0 ? random.nextInt(record.length + 4) : record.length;
    byte[] bytes = Arrays.copyOf(record, length);
    for (int left = random.nextInt(3); left > 0 && length > 0; left--) {
      int at = random.nextInt(length);
      switch (random.nextInt(3)) {
        case 0 -> bytes[at] = (byte) random.nextInt();
        case 1 -> bytes[at] = (byte) (bytes[at] ^ (1 << random.nextInt(8)));
        default -> Arrays.fill(bytes, at, Math.min(length, at + random.nextInt(10)), (byte) 0xfe);
      }
    }
    return bytes;
  }
}
