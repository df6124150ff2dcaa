package dev.lakestream.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.Vectors;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.util.RandomData;

/** Holds our codec equal to Avro's own. */
class AvroPropertiesTest {
  private static final String EVERYTHING =
      AvroTest.record(
          """
          {'name':'u','type':['int','null','string',{'type':'enum','name':'E','symbols':['A','B']},
            {'type':'fixed','name':'F','size':3},{'type':'array','items':['double','F']},
            {'type':'record','name':'Empty','fields':[]}]},
          {'name':'m','type':{'type':'map','values':{'type':'record','name':'V','fields':[
            {'name':'b','type':'boolean'},{'name':'f','type':['float','null']},{'name':'n','type':'null'}]}}},
          {'name':'l','type':'long'},{'name':'y','type':'bytes'},{'name':'next','type':['null','R','E']}
          """);

  @Property(tries = 300, seed = "1")
  void declaredColumnsAreWrittenAndReadAsTheLibraryDoes(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    List<Column> columns = StreamSchema.create(RandomRows.columns(random)).columns();
    Schema schema =
        new Schema.Parser().parse(Format.AVRO.schemaText(columns, List.of()).orElseThrow());
    CodecFixture avro = new CodecFixture(columns, Format.AVRO.codec(columns));
    StructVector rows = RandomRows.rows(columns, 3, random);
    for (int row = 0; row < rows.size(); row++) {
      Object datum = datum(schema, ColumnType.row(columns), rows, row);
      assertThat(avro.encode(rows, row)).isEqualTo(Libraries.avro(schema, datum, false));
      assertThat(Vectors.toJava(avro.decode(Libraries.avro(schema, datum, row == 0)), 0))
          .isEqualTo(Vectors.toJava(rows, row));
    }
    avro.assertSurvivesDamage(avro.encode(rows, 0), random);
  }

  @Property(tries = 100, seed = "2")
  void aProducersRecordsEncodeBackExactly(@ForAll long seed) throws IOException {
    Schema schema = new Schema.Parser().parse(EVERYTHING);
    byte[] record =
        Libraries.avro(schema, new RandomData(schema, 1, seed).iterator().next(), false);
    CodecFixture avro = CodecFixture.of(SchemaType.AVRO, EVERYTHING);
    assertThat(avro.encode(avro.decode(record), 0)).isEqualTo(record);
    avro.assertSurvivesDamage(record, new Random(seed));
  }

  private static Object datum(Schema schema, ColumnType type, ValueVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    } else if (schema.isUnion()) {
      return datum(schema.getTypes().get(1), type, vector, row);
    } else if (vector instanceof StructVector rows) {
      GenericData.Record record = new GenericData.Record(schema);
      for (Schema.Field field : schema.getFields()) {
        int at = field.pos();
        record.put(at, datum(field.schema(), type.children().get(at).type(), rows.field(at), row));
      }
      return record;
    } else if (vector instanceof ListVector lists) {
      return items(schema, type, lists, row);
    } else if (vector instanceof BytesVector bytes) {
      return type.kind() == Kind.STRING ? bytes.string(row) : ByteBuffer.wrap(bytes.copy(row));
    } else if (vector instanceof DoubleVector doubles) {
      return type.kind() == Kind.FLOAT ? (Object) (float) doubles.get(row) : doubles.get(row);
    }
    long value = ((LongVector) vector).get(row);
    return switch (type.kind()) {
      case BOOLEAN -> value == 1;
      case TINYINT, SMALLINT, INT, DATE -> (int) value;
      case TIME -> (int) (value / 1000);
      case TIMESTAMP, TIMESTAMP_LTZ -> type.precision() <= 3 ? value / 1000 : value;
      case DECIMAL -> ByteBuffer.wrap(BigInteger.valueOf(value).toByteArray());
      default -> value;
    };
  }

  private static Object items(Schema schema, ColumnType type, ListVector lists, int row) {
    List<Object> array = new ArrayList<>();
    Map<String, Object> map = new LinkedHashMap<>();
    for (int item = lists.start(row); item < lists.start(row) + lists.length(row); item++) {
      if (schema.getType() == Schema.Type.MAP) {
        StructVector entries = (StructVector) lists.elements();
        Object value =
            datum(schema.getValueType(), type.children().get(1).type(), entries.field(1), item);
        map.put(((BytesVector) entries.field(0)).string(item), value);
      } else {
        ColumnType element = type.kind() == Kind.MAP ? type : type.children().get(0).type();
        array.add(datum(schema.getElementType(), element, lists.elements(), item));
      }
    }
    return schema.getType() == Schema.Type.MAP ? map : array;
  }
}
