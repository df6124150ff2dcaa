package dev.lakestream.materialize.internal.copy;

import dev.lakestream.internal.codec.json.JsonValues;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.materialize.spi.Rows;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows for a target. The table formats take their vectors whole. */
public final class VectorRows implements Rows {
  private final TableLayout layout;
  private final int partition;
  private final StructVector vectors;
  private final BitSet deletes;
  private final Rejects rejects;
  private final LongVector offsets;
  private final Map<Integer, JsonValues> spellers = new HashMap<>();

  /** Hears of each record that a copy cannot take. */
  interface Rejects {
    void add(int partition, long offset, String reason);
  }

  VectorRows(
      TableLayout layout, int partition, StructVector vectors, BitSet deletes, Rejects rejects) {
    this.layout = layout;
    this.partition = partition;
    this.vectors = vectors;
    this.deletes = deletes;
    this.rejects = rejects;
    this.offsets = (LongVector) vectors.field(layout.columns().indexOf(StreamColumns.OFFSET));
  }

  public StructVector vectors() {
    return vectors;
  }

  @Override
  public int size() {
    return vectors.size();
  }

  @Override
  public int partition() {
    return partition;
  }

  @Override
  public long offset(int row) {
    return offsets.get(row);
  }

  @Override
  public boolean isDelete(int row) {
    return deletes.get(row);
  }

  @Override
  public @Nullable Object get(int row, int field) {
    return JavaValues.of(vectors.field(field), row, layout.columns().get(field).type());
  }

  @Override
  public String json(int row, int field) {
    return spellers
        .computeIfAbsent(field, place -> new JsonValues(layout.columns().get(place).type()))
        .spell(vectors.field(field), row);
  }

  @Override
  public void reject(int row, String reason) {
    rejects.add(partition, offset(row), reason);
  }
}
