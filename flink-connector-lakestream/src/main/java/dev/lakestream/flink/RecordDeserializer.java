package dev.lakestream.flink;

import dev.lakestream.api.StreamRecord;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.util.Collector;

/** Makes elements from a whole record: its value, key, headers, timestamp and position. */
public interface RecordDeserializer<T> extends Serializable, ResultTypeQueryable<T> {
  /** Called once in each reader, before any record. */
  default void open(DeserializationSchema.InitializationContext context) throws Exception {}

  /** Collects any number of elements. Tombstones, whose value is null, come here too. */
  void deserialize(StreamRecord record, Collector<T> out) throws IOException;
}
