package dev.lakestream.internal.codec.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberInput;
import dev.lakestream.internal.codec.base.LongRange;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.NumberParser;
import dev.lakestream.internal.codec.base.Utf8;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.ValueVector;
import java.io.IOException;
import java.util.Base64;

/** Reads a scalar from its token's text, so numbers, strings and map keys follow the same rules. */
final class ScalarDecoder implements ValueDecoder.NonNull {
  private final ColumnType type;
  private final Kind kind;
  private final LongRange range;
  private final NumberParser numbers = new NumberParser();
  private final TimeParser times = new TimeParser();
  private final Utf8 utf8 = new Utf8();

  ScalarDecoder(ColumnType type) {
    this.type = type;
    this.kind = type.kind();
    this.range = LongRange.of(type);
  }

  @Override
  public void decode(JsonInput input, ValueVector vector) throws IOException {
    JsonParser parser = input.parser();
    JsonToken token = parser.currentToken();
    try {
      if (!token.isStructStart()) {
        checkToken(token);
        append(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength(), vector);
      } else if (kind == Kind.STRING) {
        char[] json = input.takeValue();
        append(json, 0, json.length, vector);
      } else {
        throw new Misfit("expected a single value");
      }
    } catch (Misfit misfit) {
      throw misfit.about(input.describeValue(), type);
    }
  }

  private void checkToken(JsonToken token) {
    if (token == JsonToken.VALUE_STRING || token == JsonToken.FIELD_NAME) {
      return;
    }
    switch (kind) {
      case BYTES -> throw new Misfit("expected a string of Base64");
      case DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ -> {
        if (token.isNumeric()) {
          throw new Misfit(
              "the unit of a bare number is ambiguous; write it as text, or declare a BIGINT");
        }
      }
      default -> {}
    }
  }

  void append(char[] text, int start, int length, ValueVector vector) {
    if (vector instanceof LongVector longs) {
      longs.append(range.checked(wholeNumber(text, start, length)));
    } else if (kind == Kind.STRING) {
      utf8.append(text, start, length, (BytesVector) vector);
    } else if (vector instanceof DoubleVector doubles) {
      doubles.append(floatingPoint(text, start, length));
    } else if (kind == Kind.DECIMAL) {
      scanNumber(text, start, length);
      numbers.appendWide(type.precision(), type.scale(), (BytesVector) vector);
    } else {
      ((BytesVector) vector).append(base64(new String(text, start, length)));
    }
  }

  private long wholeNumber(char[] text, int start, int length) {
    return switch (kind) {
      case BOOLEAN -> truth(text, start, length);
      case DATE -> times.date(text, start, length);
      case TIME -> times.time(text, start, length);
      case TIMESTAMP -> times.timestamp(text, start, length, false);
      case TIMESTAMP_LTZ -> times.timestamp(text, start, length, true);
      default -> {
        scanNumber(text, start, length);
        yield kind == Kind.DECIMAL
            ? numbers.unscaled(type.precision(), type.scale())
            : numbers.integer();
      }
    };
  }

  private double floatingPoint(char[] text, int start, int length) {
    if (!numbers.scan(text, start, length)) {
      return switch (new String(text, start, length)) {
        case "NaN" -> Double.NaN;
        case "Infinity", "+Infinity" -> Double.POSITIVE_INFINITY;
        case "-Infinity" -> Double.NEGATIVE_INFINITY;
        default -> throw notANumber();
      };
    }
    double value =
        kind == Kind.FLOAT
            ? NumberInput.parseFloat(text, start, length, true)
            : NumberInput.parseDouble(text, start, length, true);
    if (Double.isInfinite(value)) {
      throw Misfit.outOfRange();
    }
    return value;
  }

  private void scanNumber(char[] text, int start, int length) {
    if (!numbers.scan(text, start, length)) {
      throw notANumber();
    }
  }

  private static Misfit notANumber() {
    return new Misfit("expected a number");
  }

  private static long truth(char[] text, int start, int length) {
    if (spells("true", text, start, length)) {
      return 1;
    } else if (spells("false", text, start, length)) {
      return 0;
    }
    throw new Misfit("expected true or false");
  }

  /** Whether the text is the lower-case word, in any letter case. */
  private static boolean spells(String word, char[] text, int start, int length) {
    boolean same = length == word.length();
    for (int i = 0; same && i < length; i++) {
      same = (text[start + i] | 0x20) == word.charAt(i);
    }
    return same;
  }

  private static byte[] base64(String text) {
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw new Misfit("expected a string of Base64");
    }
  }
}
