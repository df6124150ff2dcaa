package dev.lakestream.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonSchemaTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      {'type':'integer'} | BIGINT NOT NULL
      {'type':['null','boolean']} | BOOLEAN
      {'type':['integer','number']} | DOUBLE NOT NULL
      {'type':['integer','string']} | STRING NOT NULL
      {'type':'string','format':'date-time'} | STRING NOT NULL
      {'enum':[1,2,null]} | BIGINT
      {'const':'a'} | STRING NOT NULL
      true | STRING
      {'type':'object'} | STRING NOT NULL
      {'type':'object','additionalProperties':{'type':'number'}} | MAP<STRING, DOUBLE NOT NULL> NOT NULL
      {'type':'array','items':{'$ref':'#/$defs/a%20b'}} | ARRAY<BIGINT NOT NULL> NOT NULL
      {'type':'array','items':[{'type':'integer'}]} | ARRAY<STRING> NOT NULL
      {'$ref':'#count'} | BIGINT NOT NULL
      {'$ref':'#'} | STRING
      {'oneOf':[{'type':'null'},{'$ref':'#/$defs/p'}]} | ROW<x BIGINT NOT NULL>
      {'anyOf':[{'$ref':'#/$defs/p'},{'type':'object','properties':{'y':{}}}]} | ROW<x BIGINT, y STRING> NOT NULL
      {'allOf':[{'$ref':'#/$defs/p'},{'properties':{'y':{}}}]} | ROW<x BIGINT NOT NULL, y STRING> NOT NULL
      """)
  void maps(String property, String type) {
    String text =
        """
        {'type':'object','properties':{'c':%s},'required':['c'],'$defs':{
          'a b':{'$anchor':'count','type':'integer'},
          'p':{'type':'object','properties':{'x':{'type':'integer'}},'required':['x']}}}
        """
            .formatted(property);
    assertThat(of(text).sql()).isEqualTo("c " + type);
  }

  /** These bytes are a storage format. */
  @Test
  void writesWhatTheSchemaAllows() {
    CodecFixture json =
        of(
            "{'properties':{'a':{'type':'integer'},'b':{'type':['string','null']},'free':{}},'required':['b']}");
    assertThat(json.write("{}")).asString(UTF_8).isEqualTo("{\"b\":null}");
    for (String free : List.of("{\"x\": [1]}", "[]", "\"[1\"", "\"{} \"", "\"a\"")) {
      byte[] record = ("{\"a\":1,\"b\":\"[]\",\"free\":" + free + "}").getBytes(UTF_8);
      assertThat(json.encode(json.decode(record), 0)).isEqualTo(record);
    }
  }

  private static CodecFixture of(String text) {
    return CodecFixture.of(SchemaType.JSON, text.replace('\'', '"'));
  }
}
