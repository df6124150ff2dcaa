package dev.lakestream.flink;

import dev.lakestream.api.StreamRecord;
import java.io.IOException;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.Collector;

/** Gives each value to one of Flink's schemas. A tombstone has no value, and gives no element. */
record ValueOnlyDeserializer<T>(DeserializationSchema<T> schema) implements RecordDeserializer<T> {
  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    schema.open(context);
  }

  @Override
  public void deserialize(StreamRecord record, Collector<T> out) throws IOException {
    byte[] value = record.value();
    if (value != null) {
      schema.deserialize(value, out);
    }
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return schema.getProducedType();
  }
}
