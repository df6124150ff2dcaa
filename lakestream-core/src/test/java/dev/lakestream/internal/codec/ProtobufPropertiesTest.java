package dev.lakestream.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.Vectors;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.BeforeContainer;

/** Holds our codec equal to protobuf-java. */
class ProtobufPropertiesTest {
  private static final List<String> SCALARS =
      List.of(
          "double",
          "float",
          "int32",
          "int64",
          "uint32",
          "uint64",
          "sint32",
          "sint64",
          "fixed32",
          "fixed64",
          "sfixed32",
          "sfixed64",
          "bool",
          "string",
          "bytes",
          "Colour",
          "Inner");
  private static final Map<Descriptor, CodecFixture> CODECS = new LinkedHashMap<>();

  @BeforeContainer
  static void declareEveryTypeInEveryPosition() throws Exception {
    for (String syntax : List.of("proto2", "proto3")) {
      boolean proto2 = syntax.equals("proto2");
      StringBuilder text = new StringBuilder("syntax = \"" + syntax + "\"; message All {\n");
      int number = 200;
      for (String type : SCALARS) {
        for (String label :
            List.of(proto2 ? "optional %s" : "%s", "repeated %s", "map<sint32, %s>")) {
          text.append(label.formatted(type) + " f" + number + " = " + number + ";\n");
          number -= 3;
        }
      }
      text.append("oneof choice { int32 a = 1; Inner b = 2; string c = 3; } }\n")
          .append("message Inner { optional int32 x = 1; repeated string y = 2; }\n")
          .append("enum Colour { RED = 0; BLUE = -5; }");
      CODECS.put(
          Libraries.descriptor(text.toString()),
          CodecFixture.of(SchemaType.PROTOBUF, text.toString()));
    }
  }

  @Property(tries = 100, seed = "3")
  void aProducersMessagesReadAsInTheLibraryAndEncodeBackExactly(@ForAll long seed)
      throws IOException {
    Random random = new Random(seed);
    for (Map.Entry<Descriptor, CodecFixture> schema : CODECS.entrySet()) {
      CodecFixture codec = schema.getValue();
      Message message = message(schema.getKey(), random);
      StructVector rows = codec.decode(message.toByteArray());
      assertThat(Vectors.toJava(rows, 0)).isEqualTo(plain(message, codec.columns()));
      assertThat(codec.encode(rows, 0)).isEqualTo(message.toByteArray());

      ByteString two =
          message.toByteString().concat(message(schema.getKey(), random).toByteString());
      assertThat(Vectors.toJava(codec.decode(two.toByteArray()), 0))
          .isEqualTo(plain(DynamicMessage.parseFrom(schema.getKey(), two), codec.columns()));
      codec.assertSurvivesDamage(message.toByteArray(), random);
    }
  }

  @Property(tries = 40, seed = "4")
  void theLibraryReadsDeclaredColumnsByTheDerivedSchema(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    List<Column> columns = RandomRows.columns(random);
    Descriptor type =
        Libraries.descriptor(Format.PROTOBUF.schemaText(columns, List.of()).orElseThrow());
    CodecFixture codec = new CodecFixture(columns, Format.PROTOBUF.codec(columns));
    StructVector rows = RandomRows.rows(columns, 10, random);
    for (int row = 0; row < rows.size(); row++) {
      byte[] record = codec.encode(rows, row);
      // Its text form has no way to give an unknown field back.
      String text =
          com.google.protobuf.TextFormat.printer()
              .printToString(DynamicMessage.parseFrom(type, record));
      assertThat(Libraries.protobuf(type, text)).hasSameSizeAs(record);
      assertThat(DynamicMessage.parseFrom(type, record).toByteArray()).isEqualTo(record);
    }
  }

  @Property(tries = 300, seed = "5")
  void declaredColumnsReadBackAndSurviveDamage(@ForAll long seed) {
    Random random = new Random(seed);
    StreamSchema schema = StreamSchema.create(RandomRows.columns(random));
    CodecFixture codec =
        new CodecFixture(
            schema.columns(), Format.PROTOBUF.codec(schema.columns(), List.of(schema)));
    StructVector rows = RandomRows.rows(schema.columns(), 3, random);
    for (int row = 0; row < rows.size(); row++) {
      assertThat(Vectors.toJava(codec.decode(codec.encode(rows, row)), 0))
          .isEqualTo(Vectors.toJava(rows, row));
    }
    codec.assertSurvivesDamage(codec.encode(rows, 0), random);
  }

  @Property(tries = 200, seed = "6")
  void aStructSurvivesDamage(@ForAll long seed) {
    CodecFixture codec =
        CodecFixture.of(
            SchemaType.PROTOBUF,
            "message M { optional google.protobuf.Struct s = 1; optional M next = 2; }");
    codec.assertSurvivesDamage(
        codec.write("{'s':{'a':[1.5,null,'é',{'b':true}],'':-0.0},'next':'EgA='}"),
        new Random(seed));
  }

  private static Message message(Descriptor type, Random random) {
    DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
    for (FieldDescriptor field : type.getFields()) {
      int count = random.nextInt(3);
      for (int index = 0; index < count; index++) {
        if (field.isMapField()) {
          Message.Builder entry = message(field.getMessageType(), random).toBuilder();
          message.addRepeatedField(
              field, entry.setField(field.getMessageType().findFieldByNumber(1), -index).build());
        } else if (field.isRepeated()) {
          message.addRepeatedField(field, value(field, random));
        } else {
          message.setField(field, value(field, random));
        }
      }
    }
    return message.build();
  }

  private static Object value(FieldDescriptor field, Random random) {
    long bits = random.nextInt(4) == 0 ? 0 : random.nextLong() >> random.nextInt(64);
    return switch (field.getJavaType()) {
      case INT -> (int) bits;
      case LONG -> bits;
      case FLOAT -> (float) bits / 8;
      case DOUBLE -> (double) bits / 8;
      case BOOLEAN -> bits > 0;
      case STRING -> "é".repeat((int) (bits & 127));
      case BYTE_STRING -> ByteString.copyFrom(new byte[(int) (bits & 3)]);
      case ENUM -> field.getEnumType().getValues().get((int) (bits & 1));
      case MESSAGE -> message(field.getMessageType(), random);
    };
  }

  /** As {@link Vectors#toJava} would show its row. */
  private static List<Object> plain(Message message, List<Column> columns) {
    List<Object> row = new ArrayList<>();
    for (Column column : columns) {
      FieldDescriptor field = message.getDescriptorForType().findFieldByName(column.name());
      Object value = message.getField(field);
      if (field.isMapField()) {
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (Object entry : (List<?>) value) {
          List<Object> pair = plain((Message) entry, column.type().children());
          entries.put(pair.get(0), pair);
        }
        row.add(List.copyOf(entries.values()));
      } else if (field.isRepeated()) {
        Column element = column.type().children().get(0);
        row.add(((List<?>) value).stream().map(item -> plain(field, item, element)).toList());
      } else {
        boolean absent =
            field.hasPresence()
                && !message.hasField(field)
                && !message.getDescriptorForType().getOptions().getMapEntry();
        row.add(absent ? null : plain(field, value, column));
      }
    }
    return row;
  }

  private static Object plain(FieldDescriptor field, Object value, Column column) {
    HexFormat hex = HexFormat.of();
    return switch (field.getType()) {
      case UINT32, FIXED32 -> Integer.toUnsignedLong((Integer) value);
      case UINT64, FIXED64 ->
          hex.formatHex(new BigInteger(Long.toUnsignedString((Long) value)).toByteArray());
      case FLOAT, DOUBLE -> ((Number) value).doubleValue();
      case BOOL -> (Boolean) value ? 1L : 0L;
      case STRING -> hex.formatHex(((String) value).getBytes(UTF_8));
      case BYTES -> hex.formatHex(((ByteString) value).toByteArray());
      case ENUM -> hex.formatHex(((EnumValueDescriptor) value).getName().getBytes(UTF_8));
      case MESSAGE -> plain((Message) value, column.type().children());
      default -> ((Number) value).longValue();
    };
  }
}
