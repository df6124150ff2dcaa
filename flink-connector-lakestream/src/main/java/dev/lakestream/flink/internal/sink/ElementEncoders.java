package dev.lakestream.flink.internal.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.internal.write.RecordWriter.ANY_PARTITION;

import dev.lakestream.api.Message;
import dev.lakestream.flink.MessageSerializationSchema;
import java.util.List;
import java.util.OptionalLong;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.jspecify.annotations.Nullable;

/** The encoders of the DataStream API. */
public final class ElementEncoders {
  private ElementEncoders() {}

  public static <T> RecordEncoder.Factory<T> ofBytes(
      @Nullable SerializationSchema<? super T> keys, SerializationSchema<? super T> values) {
    return (stream, initialization) -> {
      if (keys != null) {
        keys.open(initialization);
      }
      values.open(initialization);
      return (element, context, writer) ->
          RecordEncoder.append(
              writer,
              ANY_PARTITION,
              timestampOrNow(context),
              keys == null ? null : keys.serialize(element),
              values.serialize(element),
              List.of());
    };
  }

  public static <T> RecordEncoder.Factory<T> ofMessages(MessageSerializationSchema<T> messages) {
    return (stream, initialization) -> {
      messages.open(initialization);
      return (element, context, writer) -> {
        Message message = messages.serialize(element);
        if (message == null) {
          throw INVALID.error(
              "Cannot write to stream %s: the record serializer returned null. Filter such elements out before the sink, or return a message with a null value for a tombstone.",
              stream.id());
        }
        OptionalLong timestamp = message.timestampMillis();
        RecordEncoder.append(
            writer,
            message.partition().orElse(ANY_PARTITION),
            timestamp.isPresent() ? timestamp.getAsLong() : timestampOrNow(context),
            message.key(),
            message.value(),
            message.headers());
      };
    };
  }

  private static long timestampOrNow(SinkWriter.Context context) {
    Long timestamp = context.timestamp();
    return timestamp == null ? System.currentTimeMillis() : timestamp;
  }
}
