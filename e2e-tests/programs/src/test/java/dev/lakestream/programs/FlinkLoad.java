package dev.lakestream.programs;

import dev.lakestream.api.Message;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.flink.LakestreamSink;
import dev.lakestream.flink.LakestreamSinkBuilder;
import dev.lakestream.flink.LakestreamSource;
import dev.lakestream.flink.RecordDeserializer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;
import org.apache.flink.util.Collector;

/**
 * The Flink jobs of a fault run, which write exactly once. Each argument is a catalog option as
 * {@code KEY=VALUE}, or a pipeline: {@code keyed FILE STREAM}, {@code keyless FILE STREAM}, or
 * {@code copy STREAM STREAM}. The options come first.
 */
public final class FlinkLoad {
  private final StreamExecutionEnvironment flink =
      StreamExecutionEnvironment.getExecutionEnvironment();
  private final Map<String, String> options = new HashMap<>();

  public static void main(String[] args) throws Exception {
    FlinkLoad load = new FlinkLoad();
    int next = 0;
    for (; args[next].contains("="); next++) {
      String[] option = args[next].split("=", 2);
      load.options.put(option[0], option[1]);
    }
    for (; next < args.length; next += 3) {
      String from = args[next + 1];
      String to = args[next + 2];
      switch (args[next]) {
        case "keyed" -> load.write(from, to, true);
        case "keyless" -> load.write(from, to, false);
        case "copy" -> load.copy(from, to);
        default -> throw new IllegalArgumentException("Unknown pipeline: " + args[next]);
      }
    }
    load.flink.execute();
  }

  @SuppressWarnings("deprecation") // The old kind of source needs no enumerator and no splits.
  private void write(String file, String stream, boolean keyed) {
    DataStream<Long> ids = flink.addSource(new Ids(file)).uid("ids of " + stream);
    LakestreamSinkBuilder<Long> sink = sink(stream);
    sink.setRecordSerializer(id -> Message.of(keyed ? Numbers.key(id) : null, Numbers.value(id)));
    ids.sinkTo(sink.build()).uid(stream).name(stream);
  }

  /** Each record keeps its partition, so the copy's order must be the original's. */
  private void copy(String from, String to) {
    LakestreamSource<Tuple2<Integer, byte[]>> source =
        LakestreamSource.<Tuple2<Integer, byte[]>>builder()
            .setOptions(options)
            .setStreams(from)
            .setDeserializer(new PartitionAndValue())
            .build();
    LakestreamSinkBuilder<Tuple2<Integer, byte[]>> sink = sink(to);
    sink.setRecordSerializer(record -> Message.of(record.f1).withPartition(record.f0));
    flink
        .fromSource(source, WatermarkStrategy.noWatermarks(), from)
        .uid("read " + from)
        .sinkTo(sink.build())
        .uid(to)
        .name(to);
  }

  private <T> LakestreamSinkBuilder<T> sink(String stream) {
    return LakestreamSink.<T>builder()
        .setOptions(options)
        .setStream(stream)
        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE);
  }

  private static final class PartitionAndValue
      implements RecordDeserializer<Tuple2<Integer, byte[]>> {
    private static final long serialVersionUID = 1;

    @Override
    public void deserialize(StreamRecord record, Collector<Tuple2<Integer, byte[]>> out) {
      out.collect(Tuple2.of(record.partition(), record.value()));
    }

    @Override
    public TypeInformation<Tuple2<Integer, byte[]>> getProducedType() {
      return Types.TUPLE(Types.INT, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO);
    }
  }

  /** Its state is each lane's next id, so a rescale moves whole lanes. */
  @SuppressWarnings("deprecation")
  private static final class Ids extends RichParallelSourceFunction<Long>
      implements CheckpointedFunction {
    private static final long serialVersionUID = 1;

    private final String file;
    private final List<Long> nextIds = new ArrayList<>();
    private transient ListState<Long> state;
    private volatile boolean cancelled;

    Ids(String file) {
      this.file = file;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("next", Types.LONG));
      if (context.isRestored()) {
        state.get().forEach(nextIds::add);
        return;
      }
      var task = getRuntimeContext().getTaskInfo();
      int step = task.getNumberOfParallelSubtasks();
      for (long lane = task.getIndexOfThisSubtask(); lane < Numbers.LANES; lane += step) {
        nextIds.add(lane);
      }
    }

    @Override
    public void run(SourceContext<Long> context) throws InterruptedException {
      while (!cancelled) {
        long available = Numbers.available(file);
        boolean emitted = true;
        while (emitted && !cancelled) {
          synchronized (context.getCheckpointLock()) {
            emitted = emitOneOfEachLane(context, available);
          }
        }
        Thread.sleep(100);
      }
    }

    private boolean emitOneOfEachLane(SourceContext<Long> context, long available) {
      boolean emitted = false;
      for (int i = 0; i < nextIds.size(); i++) {
        long id = nextIds.get(i);
        if (id < available) {
          context.collect(id);
          nextIds.set(i, id + Numbers.LANES);
          emitted = true;
        }
      }
      return emitted;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(nextIds);
    }

    @Override
    public void cancel() {
      cancelled = true;
    }
  }
}
