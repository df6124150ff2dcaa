package dev.lakestream.internal.codec.json;

import static dev.lakestream.internal.codec.json.JsonBytes.UNSURE;
import static dev.lakestream.internal.schema.ColumnType.LONG_DECIMAL_DIGITS;

import dev.lakestream.internal.codec.base.LongRange;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.ValueVector;
import java.nio.CharBuffer;
import java.util.Arrays;

/**
 * Reads the usual spellings of a scalar in place. Any other goes, as text, through the general
 * decoder's rules for that one value.
 */
final class QuickScalar implements QuickValue.NonNull {
  private final JsonBytes in;
  private final Kind kind;
  private final int scale;
  private final boolean isNumber;
  private final LongRange range;
  private final QuickTime times;
  private final ScalarDecoder decoder;
  private final ScalarEncoder encoder;
  private final ByteBuilder encoded = new ByteBuilder(0);
  private boolean unread;

  QuickScalar(JsonBytes in, ColumnType type, boolean isMapKey) {
    this.in = in;
    this.kind = type.kind();
    this.scale = type.scale();
    this.isNumber =
        switch (kind) {
          case TINYINT, SMALLINT, INT, BIGINT -> true;
          default -> kind == Kind.DECIMAL && type.precision() <= LONG_DECIMAL_DIGITS;
        };
    this.range = LongRange.of(type);
    this.times = new QuickTime(in, kind);
    this.decoder = new ScalarDecoder(type);
    this.encoder = new ScalarEncoder(type, isMapKey);
  }

  void setUnread(boolean isUnread) {
    unread = isUnread;
  }

  @Override
  public int read(int start, ValueVector vector) {
    int at;
    if (kind == Kind.STRING) {
      at = string(start, (BytesVector) vector);
    } else if (isNumber) {
      at = number(start, (LongVector) vector);
    } else {
      at =
          switch (kind) {
            case BOOLEAN -> truth(start, (LongVector) vector);
            case DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ -> temporal(start, (LongVector) vector);
            default -> UNSURE;
          };
    }
    return at == UNSURE ? asText(start, vector) : at;
  }

  private int asText(int start, ValueVector vector) {
    int at = kind == Kind.BYTES ? in.skipString(start) : in.skipValue(start);
    if (at == UNSURE) {
      return UNSURE;
    }
    CharBuffer text = in.text(start, at);
    decoder.append(text.array(), 0, text.limit(), vector);
    if (in.exact) {
      encoded.setSize(0);
      encoder.encode(vector, vector.size() - 1, encoded);
      in.exact = Arrays.equals(encoded.array(), 0, encoded.size(), in.data, start, at);
    }
    return at;
  }

  private int string(int start, BytesVector vector) {
    int at = in.skipUnescapedString(start);
    if (at != UNSURE) {
      if (unread) {
        vector.appendBlank(0);
      } else {
        vector.append(in.data, start + 1, at - start - 2);
      }
    }
    return at;
  }

  /** One with no exponent that cannot overflow, and has no more fraction digits than the type. */
  private int number(int start, LongVector vector) {
    boolean negative = in.peek(start) == '-';
    int first = negative ? start + 1 : start;
    in.number = 0;
    int point = in.readDigits(first);
    int digits = point - first;
    int at = in.peek(point) == '.' ? in.readDigits(point + 1) : point;
    int missing = at == point ? scale : scale - (at - point - 1);
    boolean malformed = digits == 0 || (in.peek(first) == '0' && digits > 1) || at == point + 1;
    if (malformed
        || digits + scale > LONG_DECIMAL_DIGITS
        || missing < 0
        || (in.peek(at) | 0x20) == 'e') {
      return UNSURE;
    }
    long value = in.number;
    if (missing > 0 || (negative && value == 0)) {
      in.exact = false;
      value *= LongRange.powerOfTen(missing);
    }
    vector.append(range.checked(negative ? -value : value));
    return at;
  }

  private int truth(int start, LongVector vector) {
    boolean truth = in.peek(start) == 't';
    int at = in.skipWord(truth ? Literal.TRUE : Literal.FALSE, start);
    if (at != UNSURE) {
      vector.append(truth ? 1 : 0);
    }
    return at;
  }

  private int temporal(int start, LongVector vector) {
    int at = times.read(start);
    if (at != UNSURE) {
      vector.append(range.checked(times.value()));
    }
    return at;
  }
}
