package dev.lakestream.materialize.internal.files;

import dev.lakestream.internal.parquet.ParquetObject;

/**
 * A data file of a copy's table.
 *
 * @param partition its table's own form of the partition, of which only equality counts here
 * @param deletedRows how many of its rows the table marks as deleted
 */
public record TableFile(ParquetObject object, Object partition, long deletedRows) {
  long liveRows() {
    return object.rowCount() - deletedRows;
  }
}
