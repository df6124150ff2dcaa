package dev.lakestream.flink.internal.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.flink.StreamSelector;
import java.io.IOException;
import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;

/** The real sink, writing ids as text under a few keys, with faults that each strike once. */
final class FaultySink extends RecordSink<Long> {
  static final int KEYS = 16;
  static final AtomicBoolean FAIL_BEFORE_COMMIT = new AtomicBoolean();
  static final AtomicBoolean FAIL_AFTER_COMMIT = new AtomicBoolean();
  static final AtomicLong FAIL_AT_ID = new AtomicLong();
  static final AtomicLong SERIALIZED = new AtomicLong();
  static final AtomicLong ACCEPTED_COMMITS = new AtomicLong();
  static final Queue<SinkWriterMetricGroup> WRITER_METRICS = new ConcurrentLinkedQueue<>();
  private static final long serialVersionUID = 1L;

  FaultySink(SinkConfig config, StreamSelector<Long> selector) {
    super(
        config,
        new Encoding<>(
            selector,
            ElementEncoders.<Long>ofBytes(id -> text(id % KEYS), FaultySink::value),
            null));
  }

  static void reset() {
    FAIL_BEFORE_COMMIT.set(false);
    FAIL_AFTER_COMMIT.set(false);
    FAIL_AT_ID.set(-1);
    SERIALIZED.set(0);
    ACCEPTED_COMMITS.set(0);
    WRITER_METRICS.clear();
  }

  @Override
  public StatefulSinkWriter<Long, WriterState> restoreWriter(
      WriterInitContext context, Collection<WriterState> inherited) throws IOException {
    WRITER_METRICS.add(context.metricGroup());
    return super.restoreWriter(context, inherited);
  }

  @Override
  public Committer<Committable> createCommitter(CommitterInitContext context) {
    Committer<Committable> real = super.createCommitter(context);
    return new Committer<>() {
      @Override
      public void commit(Collection<CommitRequest<Committable>> requests)
          throws IOException, InterruptedException {
        failIf(FAIL_BEFORE_COMMIT.getAndSet(false));
        real.commit(requests);
        ACCEPTED_COMMITS.addAndGet(requests.size());
        failIf(FAIL_AFTER_COMMIT.getAndSet(false));
      }

      @Override
      public void close() throws Exception {
        real.close();
      }
    };
  }

  private static byte[] value(long id) {
    failIf(FAIL_AT_ID.compareAndSet(id, -1));
    SERIALIZED.incrementAndGet();
    return text(id);
  }

  private static byte[] text(long number) {
    return Long.toString(number).getBytes(UTF_8);
  }

  private static void failIf(boolean strikes) {
    if (strikes) {
      throw new IllegalStateException("Injected sink failure");
    }
  }
}
