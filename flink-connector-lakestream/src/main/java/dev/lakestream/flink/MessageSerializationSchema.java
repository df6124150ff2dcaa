package dev.lakestream.flink;

import dev.lakestream.api.Message;
import java.io.Serializable;
import org.apache.flink.api.common.serialization.SerializationSchema.InitializationContext;

/**
 * Turns an element into a whole record: key, value, headers, timestamp and partition. One that also
 * implements {@link StreamSelector} chooses the stream too.
 */
@FunctionalInterface
public interface MessageSerializationSchema<T> extends Serializable {
  /** Called once in each subtask, before any element. */
  default void open(InitializationContext context) throws Exception {}

  /** A message with no timestamp gets the element's, or else the time at which it is written. */
  Message serialize(T element);
}
