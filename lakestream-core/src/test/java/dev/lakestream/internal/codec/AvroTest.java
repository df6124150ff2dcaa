package dev.lakestream.internal.codec;

import static dev.lakestream.internal.codec.CodecFixture.hex;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class AvroTest {
  private static final String LIST =
      record("{'name':'n','type':'int'},{'name':'next','type':['null','R']}");

  /** These bytes are a storage format. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      BOOLEAN NOT NULL | true | 01
      INT | null | 00
      TINYINT | -128 | 02 ff01
      BIGINT NOT NULL | -9223372036854775808 | ffffffffffffffffff01
      FLOAT NOT NULL | 'NaN' | 0000c07f
      DOUBLE NOT NULL | -0.0 | 0000000000000080
      DECIMAL(5,2) NOT NULL | 1.28 | 04 0080
      DECIMAL(38,0) NOT NULL | -18446744073709551616 | 12 ff0000000000000000
      DATE NOT NULL | '1970-01-02' | 02
      TIME(3) NOT NULL | '00:00:00.001' | 02
      TIMESTAMP(0) NOT NULL | '1970-01-01 00:00:01' | d00f
      TIMESTAMP_LTZ(6) NOT NULL | '1969-12-31 23:59:59.999999Z' | 01
      STRING NOT NULL | 'é' | 04 c3a9
      BYTES NOT NULL | '/w==' | 02 ff
      ROW<a INT NOT NULL, b STRING> | {'a':1,'b':null} | 02 02 00
      ARRAY<INT> NOT NULL | [1,null] | 04 0202 00 00
      ARRAY<INT> NOT NULL | [] | 00
      MAP<STRING, INT NOT NULL> NOT NULL | {'b':1,'a':2} | 04 026202 026104 00
      MAP<INT, INT NOT NULL> NOT NULL | {'3':1} | 02 0602 00
      """)
  void writesDeclaredColumns(String type, String value, String bytes) {
    CodecFixture.of(Format.AVRO, "c " + type).assertPair("{'c':" + value + "}", hex(bytes));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      ['string','null'] | STRING | 'a' | 00 0261
      ['string','null'] | STRING | null | 02
      ['int'] | INT NOT NULL | 1 | 00 02
      ['int','null','string'] | ROW<int INT, string STRING> | {'int':null,'string':'a'} | 04 0261
      [{'type':'fixed','name':'a.X','size':1},{'type':'enum','name':'b.X','symbols':['A']}] | ROW<X BYTES, X_2 STRING> NOT NULL | {'X':null,'X_2':'A'} | 02 00
      'null' | BOOLEAN | null | ""
      {'type':'array','items':'null'} | ARRAY<BOOLEAN> NOT NULL | [null,null] | 04 00
      ['null',{'type':'record','name':'E','fields':[]}] | ROW<_empty BOOLEAN> | {'_empty':null} | 02
      {'type':'enum','name':'E','symbols':['A','B']} | STRING NOT NULL | 'B' | 02
      {'type':'fixed','name':'F','size':3,'logicalType':'decimal','precision':4,'scale':1} | DECIMAL(4,1) NOT NULL | -0.2 | fffffe
      {'type':'fixed','name':'F','size':18,'logicalType':'decimal','precision':30} | DECIMAL(30,0) NOT NULL | -2 | fffffffffffffffffffffffffffffffffffe
      {'type':'bytes','logicalType':'decimal','precision':39} | BYTES NOT NULL | 'AQ==' | 02 01
      {'type':'long','logicalType':'time-micros'} | BIGINT NOT NULL | 1 | 02
      {'type':'long','logicalType':'timestamp-nanos'} | BIGINT NOT NULL | 1 | 02
      {'type':'long','logicalType':'timestamp-millis'} | TIMESTAMP_LTZ(3) NOT NULL | '1970-01-01 00:00:00.001Z' | 02
      {'type':'long','logicalType':'local-timestamp-micros'} | TIMESTAMP(6) NOT NULL | '1970-01-01 00:00:00.000001' | 02
      {'type':'string','logicalType':'uuid'} | STRING NOT NULL | 'a' | 0261
      {'type':'string','logicalType':'date'} | STRING NOT NULL | 'a' | 0261
      """)
  void mapsAProducersType(String avro, String type, String value, String bytes) {
    CodecFixture codec = field(avro);
    assertThat(codec.sql()).isEqualTo("c " + type);
    codec.assertPair("{'c':" + value + "}", hex(bytes));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      'int' | 02 00 | 1 trailing bytes
      'int' | 80 | field 'c': the bytes end too early
      'int' | 8080808010 | 2147483648 does not fit INT
      'long' | ffffffffffffffffff02 | more than 64 bits
      'boolean' | 02 | 2 does not fit BOOLEAN
      'string' | feffffff0f | it needs 2147483647 bytes, where 0 are left
      'bytes' | 01 | it needs -1 bytes
      'string' | 04 c080 | invalid UTF-8
      ['null','int'] | 04 | there is no union branch 2
      {'type':'enum','name':'E','symbols':['A']} | 01 | there is no enum symbol -1
      {'type':'array','items':'null'} | feffffffffffffff7f 00 | 1,024 array items that take no bytes
      {'type':'array','items':'int'} | feffffffffffffff7f 00 | field 'c[1]': the bytes end too early
      {'type':'array','items':'int'} | 01 7e 00 00 | a block claims 63 bytes
      {'type':'map','values':'int'} | 04 026102 026104 00 | the map key is repeated
      {'type':'bytes','logicalType':'decimal','precision':2} | 02 64 | 100 does not fit DECIMAL(2,0)
      {'type':'bytes','logicalType':'decimal','precision':38} | 22 0100000000000000000000000000000000 | out of range
      {'type':'long','logicalType':'timestamp-millis'} | feffffffffffffff7f | out of range
      'R' | "" | limit of 1,000 levels
      {'type':'array','items':'R'} | 02 02 | the bytes end too early
      """)
  void refusesToRead(String avro, String bytes, String cause) {
    assertThat(field(avro).refusal(hex(bytes))).contains(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      ['int','string'] | {'int':1,'string':'a'} | but this has 2
      ['int','string'] | {} | but this has 0
      {'type':'enum','name':'E','symbols':['A']} | 'B' | no symbol 'B'
      {'type':'fixed','name':'F','size':2} | 'AQ==' | the schema fixes 2
      'null' | true | only null
      ['null','R'] | 'AAA=' | 1 trailing bytes
      """)
  void refusesToWrite(String avro, String value, String cause) {
    assertThat(field(avro).writeRefusal("{'c':" + value + "}")).contains("field 'c'", cause);
  }

  @Test
  void keepsARecursiveRecordAsItsBytes() {
    CodecFixture list = CodecFixture.of(SchemaType.AVRO, LIST);
    assertThat(list.sql()).isEqualTo("n INT NOT NULL, next BYTES");
    list.assertPair("{'n':1,'next':'BAIGAA=='}", hex("0202 0402 0600"));
    assertThat(list.decode(hex("0202".repeat(499) + "0200")).size()).isOne();
    assertThat(list.refusal(hex("0202".repeat(100_000) + "0200")))
        .contains("field 'next'", "limit");
  }

  @Test
  void aTopLevelThatIsNoRecordStillGivesColumns() {
    CodecFixture.of(SchemaType.AVRO, "\"string\"").assertPair("{'value':'a'}", hex("0261"));
    CodecFixture.of(SchemaType.AVRO, "[\"int\"," + record("{'name':'a','type':'int'}") + "]")
        .assertPair("{'int':null,'R':{'a':2}}", hex("0204"));
  }

  @Test
  void renamesFieldsThatCannotBeColumns() {
    String fields =
        "{'name':'_deleted','type':'int'},{'name':'a','type':'int'},{'name':'A','type':'int'}";
    assertThat(CodecFixture.of(SchemaType.AVRO, record(fields)).columns())
        .map(Column::name)
        .containsExactly("f_deleted", "a", "A_2");
  }

  @Test
  void derivesLegalNames() {
    List<Column> columns =
        StreamSchema.parse("`a b` INT, a_b ROW<`1é` INT NOT NULL> NOT NULL").columns();
    assertThat(Format.AVRO.schemaText(columns, List.of()).orElseThrow().replace('"', '\''))
        .isEqualTo(
            "{'type':'record','name':'Row','namespace':'lakestream','fields':[{'name':'a_b_2','type':['null','int'],'default':null},{'name':'a_b','type':{'type':'record','name':'Row_102','fields':[{'name':'_1_','type':'int'}]}}]}");
  }

  private static CodecFixture field(String type) {
    return CodecFixture.of(SchemaType.AVRO, record("{'name':'c','type':" + type + "}"));
  }

  static String record(String fields) {
    return ("{'type':'record','name':'R','fields':[" + fields + "]}").replace('\'', '"');
  }
}
