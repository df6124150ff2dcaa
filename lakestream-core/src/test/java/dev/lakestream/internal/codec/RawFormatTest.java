package dev.lakestream.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnParser;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.Vectors;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RawFormatTest {
  private final List<Column> text = ColumnParser.parse("line STRING");
  private final ByteBuilder out = new ByteBuilder(0);

  @ParameterizedTest
  @CsvSource({"BYTES, ff00", "BYTES, ''", "STRING, efbbbfc3a90d0a", "STRING, ''"})
  void theBytesAreTheColumn(String type, String hex) {
    List<Column> columns = ColumnParser.parse("v " + type);
    RowCodec codec = Format.RAW.codec(columns);
    StructVector rows = StructVector.of(columns, 0);
    codec.decode(HexFormat.of().parseHex("ff" + hex + "ff"), 1, hex.length() / 2, rows);
    codec.encode(rows, 0, out);
    assertThat(Vectors.toJava(rows)).containsExactly(List.of(hex));
    assertThat(out.toArray()).isEqualTo(HexFormat.of().parseHex(hex));
  }

  @Test
  void aStringMustBeUtf8InBothDirections() {
    byte[] cutShort = {'a', (byte) 0xc3};
    String reason = "field 'line': invalid UTF-8 at byte 1 (0xc3)";
    RowCodec codec = Format.RAW.codec(text);
    StructVector rows = StructVector.of(text, 0);
    assertThatThrownBy(() -> codec.decode(cutShort, 0, 2, rows)).hasMessage(reason);
    assertThat(rows.field(0).size()).isZero();

    ((BytesVector) rows.field(0)).append(cutShort);
    rows.finishRow();
    assertThatThrownBy(() -> codec.encode(rows, 0, out)).hasMessage(reason);
  }

  @Test
  void nullHasNoBytes() {
    StructVector rows = StructVector.of(text, 0);
    rows.field(0).appendNull();
    rows.finishRow();
    assertThatThrownBy(() -> Format.RAW.codec(text).encode(rows, 0, out))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a INT", "a BYTES, b BYTES", "a ARRAY<BYTES>"})
  void refusesOtherColumns(String columns) {
    assertThatThrownBy(() -> Format.RAW.checkColumns(ColumnParser.parse(columns)))
        .isInstanceOf(LakestreamException.class)
        .hasMessageContainingAll(columns, "exactly one column");
  }
}
