package dev.lakestream.flink.internal.source;

import dev.lakestream.flink.internal.lineage.StreamDataset;
import dev.lakestream.flink.internal.source.enumerator.BatchPlan;
import dev.lakestream.flink.internal.source.enumerator.PartitionEnumerator;
import dev.lakestream.flink.internal.source.reader.PartitionReader;
import dev.lakestream.flink.internal.source.split.EnumeratorState;
import dev.lakestream.flink.internal.source.split.PartitionSplit;
import dev.lakestream.flink.internal.source.split.StateSerializer;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;
import org.apache.flink.util.UserCodeClassLoader;

/** The source behind both the DataStream API and SQL. */
public class ScanSource<T>
    implements Source<T, PartitionSplit, EnumeratorState>,
        ResultTypeQueryable<T>,
        DynamicParallelismInference,
        LineageVertexProvider {
  private static final long serialVersionUID = 1L;

  private final SourceSettings settings;
  private final Reading<?, T> reading;

  private record Vertex(List<LineageDataset> datasets, Boundedness boundedness)
      implements SourceLineageVertex {}

  public ScanSource(SourceSettings settings, Reading<?, T> reading) {
    this.settings = settings;
    this.reading = reading;
  }

  Warehouse openWarehouse() {
    return Warehouse.open(settings.warehouse());
  }

  @Override
  public Boundedness getBoundedness() {
    return settings.isBounded() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<T, PartitionSplit> createReader(SourceReaderContext context)
      throws Exception {
    reading.open(
        new DeserializationSchema.InitializationContext() {
          @Override
          public MetricGroup getMetricGroup() {
            return context.metricGroup().addGroup("deserializer");
          }

          @Override
          public UserCodeClassLoader getUserCodeClassLoader() {
            return context.getUserCodeClassLoader();
          }
        });
    return new PartitionReader<>(settings, reading, openWarehouse(), context);
  }

  @Override
  public SplitEnumerator<PartitionSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<PartitionSplit> context) {
    return new PartitionEnumerator(settings, reading, this::openWarehouse, context, null);
  }

  @Override
  public SplitEnumerator<PartitionSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<PartitionSplit> context, EnumeratorState state) {
    return new PartitionEnumerator(settings, reading, this::openWarehouse, context, state);
  }

  @Override
  public int inferParallelism(Context context) {
    try (Warehouse warehouse = openWarehouse()) {
      int tasks =
          BatchPlan.countTasks(settings, reading, warehouse, context.getDataVolumePerTask());
      return Math.max(1, Math.min(tasks, context.getParallelismInferenceUpperBound()));
    }
  }

  @Override
  public LineageVertex getLineageVertex() {
    WarehouseConfig warehouse = settings.warehouse();
    List<LineageDataset> datasets = new ArrayList<>();
    if (settings.streams() instanceof StreamSelection.Named named) {
      named.ids().forEach(id -> datasets.add(StreamDataset.of(warehouse, id)));
    } else if (settings.streams() instanceof StreamSelection.Matching matching) {
      datasets.add(StreamDataset.matching(warehouse, matching.pattern()));
    }
    return new Vertex(datasets, getBoundedness());
  }

  @Override
  public SimpleVersionedSerializer<PartitionSplit> getSplitSerializer() {
    return StateSerializer.SPLIT;
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return StateSerializer.ENUMERATOR;
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return reading.producedType();
  }
}
