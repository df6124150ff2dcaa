package dev.lakestream.internal.codec.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Matches the fields of a JSON object to declared ones. */
final class RowDecoder {
  private final List<Column> fields;
  private final SerializedString[] names;
  private final ValueDecoder[] decoders;
  private final Map<String, Integer> byName = new HashMap<>();
  private final Map<String, Integer> byLowerCaseName = new HashMap<>();

  RowDecoder(List<Column> fields) {
    this.fields = List.copyOf(fields);
    names =
        fields.stream().map(f -> new SerializedString(f.name())).toArray(SerializedString[]::new);
    decoders = fields.stream().map(ValueDecoder::new).toArray(ValueDecoder[]::new);
    for (int index = 0; index < names.length; index++) {
      byName.put(names[index].getValue(), index);
      byLowerCaseName.put(names[index].getValue().toLowerCase(Locale.ROOT), index);
    }
  }

  /** Reads the object that the input has just opened. */
  void decode(JsonInput input, StructVector rows) throws IOException {
    JsonParser parser = input.parser();
    // Values whose names differ in letter case wait, since the exact spelling may still come.
    Map<Integer, List<char[]>> inOtherCase = null;
    int expected = 0;
    while (true) {
      // Comparing with the name that is declared next saves making and hashing a string.
      if (parser.nextFieldName(names[expected])) {
        expected = decodeField(input, expected, rows);
        continue;
      } else if (parser.currentToken() == JsonToken.END_OBJECT) {
        break;
      }
      Integer exact = byName.get(parser.currentName());
      if (exact != null) {
        expected = decodeField(input, exact, rows);
        continue;
      }
      Integer alike = byLowerCaseName.get(parser.currentName().toLowerCase(Locale.ROOT));
      parser.nextToken();
      if (alike == null) {
        parser.skipChildren();
      } else {
        inOtherCase = inOtherCase == null ? new HashMap<>() : inOtherCase;
        inOtherCase.computeIfAbsent(alike, index -> new ArrayList<>()).add(input.takeValue());
      }
    }
    for (int index = 0; index < names.length; index++) {
      if (!isFilled(index, rows)) {
        fillAbsent(
            index,
            inOtherCase == null ? List.of() : inOtherCase.getOrDefault(index, List.of()),
            rows);
      }
    }
    rows.finishRow();
  }

  /** Reads the field's value from the next token, and returns the field that should follow. */
  private int decodeField(JsonInput input, int index, StructVector rows) throws IOException {
    try {
      if (isFilled(index, rows)) {
        throw new Misfit("the field is repeated");
      }
      input.parser().nextToken();
      decoders[index].decode(input, rows.field(index));
    } catch (Misfit misfit) {
      throw misfit.inField(names[index].getValue());
    }
    return index + 1 == names.length ? 0 : index + 1;
  }

  private void fillAbsent(int index, List<char[]> inOtherCase, StructVector rows)
      throws IOException {
    Column field = fields.get(index);
    ValueVector vector = rows.field(index);
    for (char[] value : inOtherCase) {
      try (JsonInput input = new JsonInput(value, value.length)) {
        decodeField(input, index, rows);
      }
    }
    if (inOtherCase.isEmpty()) {
      if (!field.nullable()) {
        throw Misfit.missing().inField(field.name());
      }
      vector.appendNull();
    }
  }

  private static boolean isFilled(int index, StructVector rows) {
    return rows.field(index).size() > rows.size();
  }
}
