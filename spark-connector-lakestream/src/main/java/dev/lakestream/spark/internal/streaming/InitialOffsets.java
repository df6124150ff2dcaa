package dev.lakestream.spark.internal.streaming;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.streaming.checkpointing.HDFSMetadataLog;
import scala.reflect.ClassTag;

/**
 * Keeps where a query first started in its checkpoint. Spark logs only where batches end, so
 * without this a restart before the first commit would look up "latest" again, and skip records.
 */
final class InitialOffsets extends HDFSMetadataLog<StreamOffset> {
  private static final long ONLY_ENTRY = 0;

  InitialOffsets(String checkpointLocation) {
    super(SparkSession.active(), checkpointLocation, ClassTag.apply(StreamOffset.class));
  }

  StreamOffset findOrStore(Supplier<StreamOffset> choose) {
    if (get(ONLY_ENTRY).isEmpty()) {
      add(ONLY_ENTRY, choose.get());
    }
    return get(ONLY_ENTRY).get();
  }

  @Override
  public void serialize(StreamOffset offset, OutputStream out) {
    try {
      out.write(offset.json().getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public StreamOffset deserialize(InputStream in) {
    try {
      return StreamOffset.parse(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
