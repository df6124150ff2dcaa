package dev.lakestream.internal.codec.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.Needs;
import dev.lakestream.internal.codec.base.Spelling;
import dev.lakestream.internal.codec.base.Utf8;
import dev.lakestream.internal.codec.base.ValueCodec;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A record as one JSON object. */
public final class JsonCodec implements ValueCodec {
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
  private static final int MAX_SHOWN_DEPTH = 32;

  /** The tails of Jackson's messages that are about its own settings, which users cannot change. */
  private static final Pattern PARSER_ADVICE =
      Pattern.compile(
          "(: enable `|, from `| \\((for \\w+ starting|start marker|not recognized|consider)).*",
          Pattern.DOTALL);

  private final Utf8 utf8 = new Utf8();
  private final QuickDecoder quick;
  private final boolean hasShape;
  private final RowDecoder decoder;
  private final ValueEncoder encoder;

  public JsonCodec(List<Column> columns) {
    this(columns, null);
  }

  /** {@code shape} is null unless the columns come from a JSON Schema. */
  JsonCodec(List<Column> columns, @Nullable Shape shape) {
    quick = new QuickDecoder(columns);
    hasShape = shape != null;
    decoder = new RowDecoder(columns);
    encoder = new ValueEncoder(ColumnType.row(columns), false, shape);
  }

  @Override
  public void decode(byte[] data, int start, int length, StructVector rows) {
    decode(data, start, length, rows, Needs.VALUES);
  }

  @Override
  public Spelling decode(byte[] data, int start, int length, StructVector rows, Needs needs) {
    Spelling spelling = quick.decode(data, start, length, rows, needs);
    if (spelling == null) {
      decodeGenerally(data, start, length, rows);
    }
    // The quick decoder does not know how a shape changes what the encoder writes.
    return spelling == null || hasShape ? Spelling.UNKNOWN : spelling;
  }

  /** Takes every record that fits, and says what is wrong with any other. */
  void decodeGenerally(byte[] data, int start, int length, StructVector rows) {
    try {
      read(text(data, start, length), rows);
    } catch (IOException e) {
      throw new UncheckedIOException("Jackson failed on text that is in memory", e);
    }
  }

  @Override
  public void encode(StructVector rows, int row, ByteBuilder out) {
    encoder.encode(rows, row, out);
  }

  private CharBuffer text(byte[] data, int start, int length) throws IOException {
    int mark = BYTE_ORDER_MARK.length;
    boolean marked =
        length >= mark && Arrays.equals(data, start, start + mark, BYTE_ORDER_MARK, 0, mark);
    int skipped = marked ? mark : 0;
    ByteBuffer bytes = ByteBuffer.wrap(data, start + skipped, length - skipped);
    CharBuffer text = utf8.decode(bytes);
    if (bytes.hasRemaining()) {
      throw atEndOf(text, Utf8.invalid(bytes, start));
    }
    boolean ascii = text.limit() == length - skipped;
    if (!ascii) {
      checkEscapes(text);
    }
    return text;
  }

  /** Jackson reads only the low byte of each hex digit, so it would take U+0130 for a zero. */
  private static void checkEscapes(CharBuffer text) throws IOException {
    char[] chars = text.array();
    int end = text.limit();
    for (int at = 0; at < end - 1; at += chars[at] == '\\' ? 2 : 1) {
      if (chars[at] == '\\' && chars[at + 1] == 'u') {
        for (int digit = at + 2; digit < Math.min(at + 6, end); digit++) {
          if (chars[digit] >= 0x80) {
            throw atEndOf(text.limit(at), malformed(digit, "expected a hex digit in the escape"));
          }
        }
      }
    }
  }

  private static Misfit malformed(long at, String problem) {
    return new Misfit("malformed JSON near character " + at + ": " + problem);
  }

  private void read(CharBuffer text, StructVector rows) throws IOException {
    try (JsonInput input = new JsonInput(text.array(), text.limit())) {
      JsonParser parser = input.parser();
      try {
        JsonToken first = parser.nextToken();
        if (first == null) {
          throw new Misfit("the value is empty, where a JSON object is expected");
        } else if (first != JsonToken.START_OBJECT) {
          throw new Misfit(
              "the top level is not a JSON object: " + Misfit.shortened(input.describeValue()));
        }
        decoder.decode(input, rows);
        input.checkEnd();
      } catch (StreamConstraintsException e) {
        throw at(parser, new Misfit(Limit.JSON_DEPTH.refusal()));
      } catch (JsonProcessingException e) {
        String problem = PARSER_ADVICE.matcher(e.getOriginalMessage()).replaceFirst("");
        throw at(parser, malformed(parser.currentLocation().getCharOffset(), problem));
      }
    }
  }

  /** Finds the field in which the text breaks off. */
  private static Misfit atEndOf(CharBuffer text, Misfit misfit) throws IOException {
    try (JsonInput input = new JsonInput(text.array(), text.limit())) {
      JsonParser parser = input.parser();
      try {
        parser.nextToken();
        parser.skipChildren();
        return misfit;
      } catch (JsonProcessingException brokenOff) {
        return at(parser, misfit);
      }
    }
  }

  /** Adds the path that the parser has reached, unless it is too deep to be of any help. */
  private static Misfit at(JsonParser parser, Misfit misfit) {
    JsonStreamContext level = parser.getParsingContext();
    Misfit placed = misfit;
    for (;
        !level.inRoot() && level.getNestingDepth() <= MAX_SHOWN_DEPTH;
        level = level.getParent()) {
      if (level.hasCurrentName()) {
        placed = placed.inField(level.getCurrentName());
      } else if (level.inArray()) {
        placed = placed.atIndex(level.getCurrentIndex());
      }
    }
    return placed;
  }
}
