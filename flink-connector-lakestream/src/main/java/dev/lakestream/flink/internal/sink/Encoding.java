package dev.lakestream.flink.internal.sink;

import dev.lakestream.flink.LakestreamPartitioner;
import dev.lakestream.flink.StreamSelector;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How an element becomes a record, and where that goes. It travels with the job.
 *
 * @param partitioner null to let the key choose
 */
public record Encoding<T>(
    StreamSelector<? super T> selector,
    RecordEncoder.Factory<T> encoders,
    @Nullable LakestreamPartitioner<? super T> partitioner)
    implements Serializable {
  public static <T> StreamSelector<T> always(String stream) {
    return element -> stream;
  }
}
