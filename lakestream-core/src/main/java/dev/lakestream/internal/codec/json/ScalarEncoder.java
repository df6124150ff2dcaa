package dev.lakestream.internal.codec.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.lakestream.internal.codec.base.LongRange;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.Utf8;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.ValueVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;

/** Writes a scalar as JSON, unless it would not read back as the same value. */
final class ScalarEncoder implements ValueEncoder.NonNull {
  private final ColumnType type;
  private final Kind kind;
  private final LongRange range;
  private final boolean alwaysQuoted;
  private final Utf8 utf8 = new Utf8();

  ScalarEncoder(ColumnType type, boolean isMapKey) {
    this.type = type;
    this.kind = type.kind();
    this.range = LongRange.of(type);
    this.alwaysQuoted =
        switch (kind) {
          case DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ, STRING, BYTES -> true;
          default -> isMapKey;
        };
  }

  @Override
  public void encode(ValueVector vector, int row, ByteBuilder out) {
    boolean quoted =
        alwaysQuoted || (vector instanceof DoubleVector all && !Double.isFinite(all.get(row)));
    if (quoted) {
      out.write('"');
    }
    if (vector instanceof LongVector longs) {
      wholeNumber(longs.get(row), out);
    } else if (vector instanceof DoubleVector doubles) {
      floatingPoint(doubles.get(row), out);
    } else {
      bytes((BytesVector) vector, row, out);
    }
    if (quoted) {
      out.write('"');
    }
  }

  private void wholeNumber(long value, ByteBuilder out) {
    try {
      range.checked(value);
    } catch (Misfit misfit) {
      String unit =
          switch (kind) {
            case DATE -> " days";
            case TIME, TIMESTAMP, TIMESTAMP_LTZ -> " microseconds";
            default -> "";
          };
      throw misfit.about(BigDecimal.valueOf(value, type.scale()).toPlainString() + unit, type);
    }
    switch (kind) {
      case BOOLEAN -> (value == 0 ? Literal.FALSE : Literal.TRUE).write(out);
      case DECIMAL -> JsonText.decimal(value, type.scale(), out);
      case DATE -> JsonText.date(value, out);
      case TIME -> JsonText.time(value, out);
      case TIMESTAMP -> JsonText.timestamp(value, out);
      case TIMESTAMP_LTZ -> {
        JsonText.timestamp(value, out);
        out.write('Z');
      }
      default -> JsonText.integer(value, out);
    }
  }

  private void floatingPoint(double value, ByteBuilder out) {
    if (kind == Kind.FLOAT && Double.compare((float) value, value) != 0) {
      throw new Misfit("it would need rounding").about(NumberOutput.toString(value, true), type);
    }
    // Jackson's Schubfach writer, because the digits of Double.toString changed in JDK 19.
    String text =
        kind == Kind.FLOAT
            ? NumberOutput.toString((float) value, true)
            : NumberOutput.toString(value, true);
    out.write(text.getBytes(US_ASCII));
  }

  private void bytes(BytesVector vector, int row, ByteBuilder out) {
    byte[] data = vector.data();
    int start = vector.start(row);
    int length = vector.length(row);
    if (kind == Kind.STRING) {
      boolean ascii = JsonText.escaped(data, start, length, out);
      if (!ascii) {
        utf8.check(data, start, length);
      }
    } else if (kind == Kind.BYTES) {
      out.write(Base64.getEncoder().encode(vector.copy(row)));
    } else if (length == 0) {
      throw new Misfit("the decimal has no bytes");
    } else {
      BigDecimal value = new BigDecimal(new BigInteger(data, start, length), type.scale());
      if (value.precision() > type.precision()) {
        throw Misfit.outOfRange().about(value.toPlainString(), type);
      }
      out.write(value.toPlainString().getBytes(US_ASCII));
    }
  }
}
