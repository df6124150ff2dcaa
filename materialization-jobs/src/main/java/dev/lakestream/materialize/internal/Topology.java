package dev.lakestream.materialize.internal;

import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.commit.CommitOperator;
import dev.lakestream.materialize.internal.compact.CompactionSource;
import dev.lakestream.materialize.internal.copy.CopyFile;
import dev.lakestream.materialize.internal.copy.operator.CopyCall;
import dev.lakestream.materialize.internal.copy.operator.CopyOperator;
import dev.lakestream.materialize.internal.copy.operator.FindCopiesOperator;
import dev.lakestream.materialize.internal.run.Scope;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.MathUtils;

/** Lays the job out: compact, commit, find the copies, copy, and for one pass give the verdict. */
public record Topology(
    StreamExecutionEnvironment environment,
    WarehouseConfig config,
    Scope scope,
    Duration grace,
    CopyFile file) {
  private static final TypeInformation<byte[]> BYTES =
      PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

  public void define() {
    boolean once = scope instanceof Scope.Backlog;
    DataStream<byte[]> compacted = config.isAttached() ? idle(once) : compacted();
    DataStream<byte[]> copied =
        compacted
            .transform("Find copies", BYTES, new FindCopiesOperator(config, scope, file))
            .uid("lakestream-find-copies")
            .forceNonParallel()
            .partitionCustom(new ById(), new IdOfCall())
            .transform("Copy", BYTES, new CopyOperator(config, file, once))
            .uid("lakestream-copy");
    if (once) {
      compacted
          .union(copied)
          .transform("Verdict", Types.VOID, new VerdictOperator())
          .uid("lakestream-verdict")
          .forceNonParallel();
    }
  }

  private DataStream<byte[]> compacted() {
    return compacting(scope)
        .transform("Commit", BYTES, new CommitOperator(config, scope, grace))
        .uid("lakestream-commit")
        .forceNonParallel();
  }

  /** A job needs a source, even if it has nothing to compact. */
  private DataStream<byte[]> idle(boolean once) {
    return compacting(once ? new Scope.Backlog(List.of(), Map.of()) : new Scope.Nothing())
        .setParallelism(1);
  }

  private SingleOutputStreamOperator<byte[]> compacting(Scope streams) {
    return environment
        .fromSource(
            new CompactionSource(config, streams),
            WatermarkStrategy.noWatermarks(),
            "Compact",
            BYTES)
        .uid("lakestream-compact");
  }

  private static final class IdOfCall implements KeySelector<byte[], String> {
    private static final long serialVersionUID = 1L;

    @Override
    public String getKey(byte[] call) {
      return CopyCall.parse(call).id();
    }
  }

  private static final class ById implements Partitioner<String> {
    private static final long serialVersionUID = 1L;

    @Override
    public int partition(String id, int subtasks) {
      return MathUtils.murmurHash(id.hashCode()) % subtasks;
    }
  }
}
