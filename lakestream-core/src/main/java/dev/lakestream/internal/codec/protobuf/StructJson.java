package dev.lakestream.internal.codec.protobuf;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.lakestream.internal.codec.base.BinaryInput;
import dev.lakestream.internal.codec.base.BinaryOutput;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.Utf8;
import dev.lakestream.internal.codec.json.JsonInput;
import dev.lakestream.internal.codec.json.JsonText;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.ValueVector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;

/** A google.protobuf.Struct, Value or ListValue as the JSON text that it stands for. */
final class StructJson implements ProtoValue {
  // The field numbers of Value.
  private static final int NULL = 1;
  private static final int NUMBER = 2;
  private static final int STRING = 3;
  private static final int BOOL = 4;
  private static final int STRUCT = 5;
  private static final int LIST = 6;
  private static final double WHOLE_NUMBERS_END = 1L << 53;

  private final ProtoMessage root;
  private final ByteBuilder json = new ByteBuilder(64);
  private final BytesVector string = new BytesVector(1);
  private final Utf8 utf8 = new Utf8();

  StructJson(ProtoMessage root) {
    this.root = root;
  }

  @Override
  public void read(Occurrences found, int first, int last, ValueVector vector) {
    json.setSize(0);
    print(root, found, first, last, 1);
    ((BytesVector) vector).append(json.array(), 0, json.size());
  }

  private void print(ProtoMessage message, Occurrences found, int first, int last, int depth) {
    int frame = found.scan(message, first, last);
    if (message.isMapEntry()) {
      printString(found.open(found.last(frame, 0), Tags.DELIMITED));
      json.write(':');
      print(child(message, 1), found, found.first(frame, 1), found.last(frame, 1), depth);
    } else if (message.fullName().equals(WellKnown.VALUE)) {
      printValue(message, found, frame, depth);
    } else {
      Tags.checkDepth(depth);
      boolean isList = message.fullName().equals(WellKnown.LIST);
      int firstItem = found.first(frame, 0);
      json.write(isList ? '[' : '{');
      for (int at = firstItem; at != Occurrences.NONE; at = found.after(at, found.last(frame, 0))) {
        if (at != firstItem) {
          json.write(',');
        }
        print(child(message, 0), found, at, at, depth + 1);
      }
      json.write(isList ? ']' : '}');
    }
    found.release(frame);
  }

  private void printValue(ProtoMessage value, Occurrences found, int frame, int depth) {
    int kind = LIST;
    while (kind > NULL && found.last(frame, kind - 1) == Occurrences.NONE) {
      kind--;
    }
    int last = found.last(frame, kind - 1);
    switch (kind) {
      case NULL -> printWord("null");
      case NUMBER -> printNumber(Double.longBitsToDouble(found.open(last, Tags.FIXED64).fixed64()));
      case STRING -> printString(found.open(last, Tags.DELIMITED));
      case BOOL -> printWord(found.open(last, Tags.VARINT).varint() == 0 ? "false" : "true");
      default -> print(child(value, kind - 1), found, found.first(frame, kind - 1), last, depth);
    }
  }

  private void printNumber(double number) {
    if (!Double.isFinite(number)) {
      printWord("\"" + number + "\"");
    } else if (Math.abs(number) < WHOLE_NUMBERS_END
        && Double.compare((double) (long) number, number) == 0) {
      JsonText.integer((long) number, json);
    } else {
      printWord(NumberOutput.toString(number, true));
    }
  }

  private void printString(BinaryInput in) {
    utf8.check(in.data(), in.position(), in.remaining());
    json.write('"');
    JsonText.escaped(in.data(), in.position(), in.remaining(), json);
    json.write('"');
  }

  private void printWord(String word) {
    for (int i = 0; i < word.length(); i++) {
      json.write(word.charAt(i));
    }
  }

  private static ProtoMessage child(ProtoMessage message, int field) {
    return (ProtoMessage) message.fields().get(field).type();
  }

  @Override
  public void write(ValueVector vector, int row, ByteBuilder out) {
    BytesVector values = (BytesVector) vector;
    utf8.check(values.data(), values.start(row), values.length(row));
    CharBuffer text =
        utf8.decode(ByteBuffer.wrap(values.data(), values.start(row), values.length(row)));
    try (JsonInput input = new JsonInput(text.array(), text.limit())) {
      JsonParser parser = input.parser();
      JsonToken first = parser.nextToken();
      boolean isList = root.fullName().equals(WellKnown.LIST);
      if (first != null && root.fullName().equals(WellKnown.VALUE)) {
        writeValue(parser, 1, out);
      } else if (first == (isList ? JsonToken.START_ARRAY : JsonToken.START_OBJECT)) {
        writeItems(parser, 1, out);
      } else {
        throw notJson();
      }
      if (parser.nextToken() != null) {
        throw notJson();
      }
    } catch (IOException e) {
      throw notJson();
    }
  }

  private Misfit notJson() {
    return new Misfit("it is not the JSON text of a " + root.fullName());
  }

  private void writeItems(JsonParser parser, int depth, ByteBuilder out) throws IOException {
    Tags.checkDepth(depth);
    while (!parser.nextToken().isStructEnd()) {
      int item = Tags.open(1, Tags.DELIMITED, out);
      if (parser.currentToken() == JsonToken.FIELD_NAME) {
        writeString(1, parser, out);
        parser.nextToken();
        int value = Tags.open(2, Tags.DELIMITED, out);
        writeValue(parser, depth + 1, out);
        Tags.close(2, Tags.DELIMITED, value, out);
      } else {
        writeValue(parser, depth + 1, out);
      }
      Tags.close(1, Tags.DELIMITED, item, out);
    }
  }

  private void writeValue(JsonParser parser, int depth, ByteBuilder out) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isStructStart()) {
      int number = token == JsonToken.START_OBJECT ? STRUCT : LIST;
      int start = Tags.open(number, Tags.DELIMITED, out);
      writeItems(parser, depth, out);
      Tags.close(number, Tags.DELIMITED, start, out);
    } else if (token == JsonToken.VALUE_STRING) {
      writeString(STRING, parser, out);
    } else if (token.isNumeric()) {
      double number = Double.parseDouble(parser.getText());
      if (Double.isInfinite(number)) {
        throw Misfit.outOfRange().about(parser.getText(), ColumnType.of(Kind.DOUBLE));
      }
      Tags.open(NUMBER, Tags.FIXED64, out);
      BinaryOutput.fixed(Double.doubleToLongBits(number), Double.BYTES, out);
    } else {
      Tags.open(token.isBoolean() ? BOOL : NULL, Tags.VARINT, out);
      out.write(token == JsonToken.VALUE_TRUE ? 1 : 0);
    }
  }

  private void writeString(int number, JsonParser parser, ByteBuilder out) throws IOException {
    string.truncate(0);
    utf8.append(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength(), string);
    int start = Tags.open(number, Tags.DELIMITED, out);
    out.write(string.data(), string.start(0), string.length(0));
    Tags.close(number, Tags.DELIMITED, start, out);
  }
}
