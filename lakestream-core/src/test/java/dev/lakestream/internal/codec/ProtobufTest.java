package dev.lakestream.internal.codec;

import static dev.lakestream.internal.codec.CodecFixture.hex;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.DescriptorProtos;
import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.schema.StreamSchema;
import java.io.File;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class ProtobufTest {
  /** These bytes are a storage format. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      BOOLEAN | false | 0800
      INT | null | ""
      INT NOT NULL | 0 | ""
      TINYINT | -1 | 08 ffffffffffffffffff01
      BIGINT | 300 | 08 ac02
      FLOAT | 'NaN' | 0d 0000c07f
      DOUBLE NOT NULL | -0.0 | 09 0000000000000080
      DECIMAL(5,2) | -1.50 | 0a05 2d312e3530
      DECIMAL(38,1) NOT NULL | 0.0 | 0a03 302e30
      DATE | '1970-01-02' | 0801
      TIME(3) | '00:00:00.001' | 0801
      TIMESTAMP(3) | '1970-01-01 00:00:00.001' | 08e807
      TIMESTAMP_LTZ(6) | '1970-01-01 00:00:01.000001Z' | 0a05 0801 10e807
      STRING NOT NULL | '' | ""
      STRING | 'é' | 0a02 c3a9
      BYTES NOT NULL | 'AA==' | 0a01 00
      ROW<a INT, b INT> | {'a':null,'b':1} | 0a02 1001
      ARRAY<INT NOT NULL> NOT NULL | [1,0] | 0a02 0100
      ARRAY<INT NOT NULL> | [] | 0a00
      ARRAY<INT> NOT NULL | [null,0] | 0a00 0a020800
      MAP<STRING, INT NOT NULL> NOT NULL | {'':0} | 0a04 0a00 1000
      MAP<INT, INT> NOT NULL | {'1':null} | 0a04 0801 1200
      MAP<FLOAT, INT> NOT NULL | {'1.0':2} | 0a07 0d0000803f 1002
      """)
  void writesDeclaredColumns(String type, String value, String bytes) {
    CodecFixture.of(Format.PROTOBUF, "c " + type).assertPair("{'c':" + value + "}", hex(bytes));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      3 | uint32 c = 1; | BIGINT NOT NULL | 4294967295 | 08 ffffffff0f
      3 | fixed64 c = 1; | DECIMAL(20,0) NOT NULL | 18446744073709551615 | 09 ffffffffffffffff
      3 | sint32 c = 536870911; | INT NOT NULL | -1 | f8ffffff0f 01
      3 | E c = 1; enum E { A = 0; } | STRING NOT NULL | 'A' | ""
      3 | E c = 1; enum E { A = 0; } | STRING NOT NULL | '7' | 0807
      3 | optional E c = 1; enum E { option allow_alias = true; B = 0; A = 0; } | STRING | 'B' | 0800
      3 | repeated int32 c = 1 [packed = false]; | ARRAY<INT NOT NULL> NOT NULL | [1,2] | 0801 0802
      2 | repeated int32 c = 1; | ARRAY<INT NOT NULL> NOT NULL | [1,2] | 0801 0802
      2 | repeated int32 c = 1 [packed = true]; | ARRAY<INT NOT NULL> NOT NULL | [1,2] | 0a02 0102
      2 | optional int32 c = 1 [default = 5]; | INT | null | ""
      2 | required int32 c = 1; | INT NOT NULL | 0 | 0800
      2 | optional group C = 1 { optional int32 a = 2; } | ROW<a INT> | {'a':1} | 0b 1001 0c
      3 | M c = 1; | BYTES | 'CgA=' | 0a02 0a00
      3 | google.protobuf.Empty c = 1; | ROW<_empty BOOLEAN> | {'_empty':null} | 0a00
      3 | google.protobuf.Int64Value c = 1; | BIGINT | 0 | 0a00
      3 | .google.protobuf.Timestamp c = 1; | TIMESTAMP_LTZ(6) | '1970-01-01 00:00:00Z' | 0a00
      3 | google.protobuf.Duration c = 1; | ROW<seconds BIGINT NOT NULL, nanos INT NOT NULL> | {'seconds':0,'nanos':1} | 0a02 1001
      3 | google.protobuf.Any c = 1; | ROW<type_url STRING NOT NULL, value BYTES NOT NULL> | {'type_url':'a','value':''} | 0a03 0a0161
      3 | google.protobuf.Value c = 1; | STRING | '[null,1,true]' | 0a15 3213 0a020800 0a0911000000000000f03f 0a022001
      3 | google.type.Date c = 1; | ROW<year INT NOT NULL, month INT NOT NULL, day INT NOT NULL> | null | ""
      """)
  void mapsAProducersField(int syntax, String field, String type, String value, String bytes) {
    CodecFixture codec = message(syntax, field);
    assertThat(codec.sql()).isEqualTo("c " + type);
    codec.assertPair("{'c':" + value + "}", hex(bytes));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      int32 c = 1; | 0801 0802 | {'c':2}
      int32 c = 1; | 08 ffffffff0f | {'c':-1}
      int32 c = 1; | 1001 1a0100 23 2b2c 24 0801 2d00000000 | {'c':1}
      repeated int32 c = 1; | 0801 0a020203 0804 | {'c':[1,2,3,4]}
      map<int32, int32> c = 1; | 0a0408011001 0a00 0a0410020801 | {'c':{'1':2,'0':0}}
      oneof o { int32 a = 1; string b = 2; } | 120161 0800 | {'a':0,'b':null}
      google.protobuf.Duration c = 1; | 0a020801 0a021002 | {'c':{'seconds':1,'nanos':2}}
      google.protobuf.Timestamp c = 1; | 0a03 10cf0f | {'c':'1970-01-01 00:00:00.000001Z'}
      """)
  void readsOtherSpellings(String fields, String bytes, String row) {
    assertThat(message(3, fields).read(hex(bytes))).isEqualTo(row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      optional int32 c = 1; | 0801 00 | no field can have the number 0
      optional int32 c = 1; | 08 | field 'c': the bytes end too early
      optional int32 c = 1; | 0a00 | field 'c': it has wire type 2
      optional int32 c = 1; | 08 8080808010 | does not fit INT
      optional int32 c = 1; | 14 | field '#2': no value starts with wire type 4
      optional uint32 c = 1; | 08 8080808010 | unsigned 32-bit
      required int32 c = 1; | "" | field 'c': it is missing
      optional bytes c = 1; | 0a ffffffff07 | it needs 2147483647 bytes
      repeated string c = 1; | 0a00 0a01ff | field 'c[1]': invalid UTF-8
      repeated fixed32 c = 1; | 0a03 000000 | it needs 4 bytes
      optional M c = 1; | 0a01 0a | the bytes end too early
      optional google.protobuf.Timestamp c = 1; | 0a06 108094ebdc03 | 1000000000 nanos
      optional google.protobuf.Timestamp c = 1; | 0a0a 08ffffffffffffffff7f | out of range
      """)
  void refusesToRead(String fields, String bytes, String cause) {
    assertThat(message(2, fields).refusal(hex(bytes))).contains(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      oneof o { int32 a = 1; int32 c = 2; } | {'a':1,'c':2} | 'a', of the same oneof
      uint64 c = 1; | {'c':-1} | unsigned 64-bit
      E c = 1; enum E { A = 0; } | {'c':'B'} | no symbol 'B'
      google.protobuf.Struct c = 1; | {'c':'[]'} | not the JSON text of a google.protobuf.Struct
      google.protobuf.Value c = 1; | {'c':'[1'} | not the JSON text
      M c = 1; | {'c':'AA=='} | the number 0
      """)
  void refusesToWrite(String fields, String row, String cause) {
    assertThat(message(3, fields).writeRefusal(row)).contains("field 'c'", cause);
  }

  @Test
  void boundsNestingThatNoSchemaBounds() {
    CodecFixture codec = message(3, "google.protobuf.ListValue c = 1;");
    assertThat(codec.refusal(hex("13".repeat(100_000)))).contains("limit of 100 levels");
    String deepest = "[".repeat(100) + "]".repeat(100);
    assertThat(codec.read(codec.write("{'c':'" + deepest + "'}"))).contains(deepest);
    assertThat(codec.writeRefusal("{'c':'[" + deepest + "]'}")).contains("limit");

    var list = com.google.protobuf.ListValue.newBuilder();
    for (int depth = 0; depth < 100; depth++) {
      var value = com.google.protobuf.Value.newBuilder().setListValue(list);
      list = com.google.protobuf.ListValue.newBuilder().addValues(value);
    }
    var inFieldOne = com.google.protobuf.BytesValue.of(list.build().toByteString());
    assertThat(codec.refusal(inFieldOne.toByteArray())).contains("limit");
  }

  @Test
  void aLongMapKeepsTheLastValueOfEachKey() {
    String entries =
        IntStream.range(0, 100).mapToObj("0a0408%02x1001"::formatted).collect(Collectors.joining());
    assertThat(message(3, "map<int32, int32> c = 1;").read(hex(entries + "0a0408011002")))
        .startsWith("{'c':{'0':1,'1':2,'2':1,")
        .endsWith("'99':1}}");
  }

  @Test
  void encodesProtobufsOwnDescriptorBackExactly() throws Exception {
    // Wire's jar has an older text under the same name.
    URI library =
        DescriptorProtos.class.getProtectionDomain().getCodeSource().getLocation().toURI();
    try (JarFile jar = new JarFile(new File(library))) {
      InputStream text = jar.getInputStream(jar.getEntry("google/protobuf/descriptor.proto"));
      CodecFixture codec =
          CodecFixture.of(
              new ExternalSchema(
                  SchemaType.PROTOBUF,
                  new String(text.readAllBytes(), UTF_8),
                  List.of(),
                  "FileDescriptorProto"));
      byte[] record = DescriptorProtos.getDescriptor().toProto().toByteArray();
      assertThat(codec.read(record))
          .contains("'name':'FileDescriptorSet'", "'label':'LABEL_REPEATED'");
      assertThat(codec.encode(codec.decode(record), 0)).isEqualTo(record);
    }
  }

  @Test
  void numbersFieldsFromOneAndNeverReusesANumber() {
    StreamSchema first =
        StreamSchema.parse("a ROW<x INT, y INT>, b INT, `c d` ARRAY<DATE NOT NULL>");
    Column a = first.columns().get(0);
    Column z = new Column(200, "z", ColumnType.INT, false, null);
    List<Column> later =
        List.of(
            new Column(201, "added", ColumnType.of(Kind.TIMESTAMP_LTZ, 3), true, null),
            new Column(
                a.id(),
                "renamed",
                ColumnType.row(List.of(z, a.type().children().get(0))),
                true,
                null),
            first.columns().get(2));
    List<StreamSchema> history = List.of(first, new StreamSchema(2, later));

    assertThat(Format.PROTOBUF.schemaText(first.columns(), history))
        .isEqualTo(Format.PROTOBUF.schemaText(first.columns(), List.of()));
    assertThat(Format.PROTOBUF.schemaText(later, history))
        .hasValue(
            """
            syntax = "proto3";

            package lakestream;

            import "google/protobuf/timestamp.proto";

            message Row {
              google.protobuf.Timestamp added = 4;
              Row_renamed renamed = 1;
              Row_c_d c_d = 3;
            }

            message Row_renamed {
              int32 z = 3;
              optional int32 x = 1;
            }

            message Row_c_d {
              repeated int32 values = 1; // days since 1970-01-01
            }
            """);
    new CodecFixture(later, Format.PROTOBUF.codec(later, history))
        .assertPair("{'added':null,'renamed':{'z':7,'x':1},'c d':[]}", hex("0a04 0801 1807 1a00"));
  }

  private static CodecFixture message(int syntax, String body) {
    return CodecFixture.of(
        SchemaType.PROTOBUF,
        "syntax = \"proto" + syntax + "\"; package p; message M { " + body + " }");
  }
}
