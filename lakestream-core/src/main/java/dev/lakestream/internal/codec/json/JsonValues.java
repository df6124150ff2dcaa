package dev.lakestream.internal.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.ValueVector;

/** Spells single values as the JSON format does. For one thread. */
public final class JsonValues {
  private final ValueEncoder encoder;
  private final ByteBuilder text = new ByteBuilder(64);

  public JsonValues(ColumnType type) {
    this.encoder = new ValueEncoder(type, true, null);
  }

  public String spell(ValueVector vector, int row) {
    text.setSize(0);
    encoder.encode(vector, row, text);
    return new String(text.array(), 0, text.size(), UTF_8);
  }
}
