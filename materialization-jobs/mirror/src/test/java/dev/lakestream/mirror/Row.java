package dev.lakestream.mirror;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamRecord;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** All of a record that the mirror must keep. */
record Row(int partition, long timestamp, String key, String value, List<Header> headers) {
  static Row of(ConsumerRecord<byte[], byte[]> record) {
    return new Row(
        record.partition(),
        record.timestamp(),
        text(record.key()),
        text(record.value()),
        Stream.of(record.headers().toArray())
            .map(header -> new Header(header.key(), header.value()))
            .toList());
  }

  static Row of(StreamRecord record) {
    return new Row(
        record.partition(),
        record.timestampMillis(),
        text(record.key()),
        text(record.value()),
        List.copyOf(record.headers()));
  }

  private static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, ISO_8859_1);
  }
}
