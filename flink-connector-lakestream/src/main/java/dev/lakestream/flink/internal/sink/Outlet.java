package dev.lakestream.flink.internal.sink;

import dev.lakestream.api.Header;
import dev.lakestream.internal.catalog.StreamDescriptor;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the records of any stream. */
interface Outlet {
  /**
   * As {@link RecordWriter#append}: the arrays may be reused once this returns.
   *
   * @param lane records of one stream keep their order only within a lane. Behind a shuffle it is
   *     the schema version of the subtask that encoded them, which never changes; otherwise 0
   */
  void append(
      StreamDescriptor stream,
      int lane,
      int partition,
      long timestampMillis,
      byte @Nullable [] key,
      int keyLength,
      byte @Nullable [] value,
      int valueLength,
      List<Header> headers);

  static byte @Nullable [] copy(byte @Nullable [] bytes, int length) {
    return bytes == null ? null : Arrays.copyOf(bytes, length);
  }
}
