package dev.lakestream.internal.codec;

import com.google.protobuf.AnyProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors;
import com.google.protobuf.DurationProto;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.StructProto;
import com.google.protobuf.TextFormat;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.WrappersProto;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.SchemaLoader;
import com.squareup.wire.schema.internal.SchemaEncoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Records as Avro's and Protobuf's own libraries write them. */
final class Libraries {
  private Libraries() {}

  /** From Avro's JSON encoding, with ' for ". */
  static byte[] avro(String schemaText, String json) throws IOException {
    Schema schema = new Schema.Parser().parse(schemaText);
    Object datum =
        new GenericDatumReader<>(schema)
            .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')));
    return avro(schema, datum, false);
  }

  static byte[] avro(Schema schema, Object datum, boolean inSizedBlocks) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Encoder encoder =
        inSizedBlocks
            ? new EncoderFactory().configureBlockSize(64).blockingBinaryEncoder(bytes, null)
            : EncoderFactory.get().binaryEncoder(bytes, null);
    new GenericDatumWriter<>(schema).write(datum, encoder);
    encoder.flush();
    return bytes.toByteArray();
  }

  /** From Protobuf's text format. */
  static byte[] protobuf(Descriptors.Descriptor type, String text) throws IOException {
    DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
    TextFormat.merge(text, message);
    return message.build().toByteArray();
  }

  /**
   * The text's first message, linked by Wire and checked by protobuf-java, with no code of ours.
   */
  static Descriptors.Descriptor descriptor(String text) throws Exception {
    Path folder = Files.createTempDirectory("proto");
    Path file = Files.writeString(folder.resolve("test.proto"), text);
    try {
      SchemaLoader loader = new SchemaLoader(folder.getFileSystem());
      loader.initRoots(List.of(Location.get(folder.toString())), List.of());
      var schema = loader.loadSchema();
      byte[] encoded =
          new SchemaEncoder(schema).encode(schema.protoFile("test.proto")).toByteArray();
      Descriptors.FileDescriptor[] wellKnown = {
        AnyProto.getDescriptor(), DurationProto.getDescriptor(), EmptyProto.getDescriptor(),
        StructProto.getDescriptor(), TimestampProto.getDescriptor(), WrappersProto.getDescriptor()
      };
      return Descriptors.FileDescriptor.buildFrom(FileDescriptorProto.parseFrom(encoded), wellKnown)
          .getMessageTypes()
          .get(0);
    } finally {
      Files.delete(file);
      Files.delete(folder);
    }
  }
}
