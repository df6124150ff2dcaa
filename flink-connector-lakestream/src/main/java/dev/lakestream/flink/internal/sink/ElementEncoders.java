package dev.lakestream.flink.internal.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.internal.write.RecordWriter.ANY_PARTITION;

import dev.lakestream.api.Message;
import dev.lakestream.flink.MessageSerializationSchema;
import dev.lakestream.internal.catalog.StreamDescriptor;
import java.util.List;
import java.util.OptionalLong;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema.InitializationContext;
import org.jspecify.annotations.Nullable;

/** The encoders of the DataStream API. */
public final class ElementEncoders {
  private ElementEncoders() {}

  public static <T> RecordEncoder.Factory<T> ofBytes(
      @Nullable SerializationSchema<? super T> keys, SerializationSchema<? super T> values) {
    return new OfBytes<>(keys, values);
  }

  public static <T> RecordEncoder.Factory<T> ofMessages(MessageSerializationSchema<T> messages) {
    return new OfMessages<>(messages);
  }

  private record OfBytes<T>(
      @Nullable SerializationSchema<? super T> keys, SerializationSchema<? super T> values)
      implements RecordEncoder.Factory<T> {
    @Override
    public void open(InitializationContext context) throws Exception {
      if (keys != null) {
        keys.open(context);
      }
      values.open(context);
    }

    @Override
    public RecordEncoder<T> forStream(StreamDescriptor stream) {
      return (element, timestamp, writer) ->
          RecordEncoder.append(
              writer,
              ANY_PARTITION,
              orNow(timestamp),
              keys == null ? null : keys.serialize(element),
              values.serialize(element),
              List.of());
    }
  }

  private record OfMessages<T>(MessageSerializationSchema<T> messages)
      implements RecordEncoder.Factory<T> {
    @Override
    public void open(InitializationContext context) throws Exception {
      messages.open(context);
    }

    @Override
    public RecordEncoder<T> forStream(StreamDescriptor stream) {
      return (element, timestamp, writer) -> {
        Message message = messages.serialize(element);
        if (message == null) {
          throw INVALID.error(
              "Cannot write to stream %s: the record serializer returned null. Filter such elements out before the sink, or return a message with a null value for a tombstone.",
              stream.id());
        }
        OptionalLong own = message.timestampMillis();
        RecordEncoder.append(
            writer,
            message.partition().orElse(ANY_PARTITION),
            own.isPresent() ? own.getAsLong() : orNow(timestamp),
            message.key(),
            message.value(),
            message.headers());
      };
    }
  }

  private static long orNow(@Nullable Long timestamp) {
    return timestamp == null ? System.currentTimeMillis() : timestamp;
  }
}
