package dev.lakestream.spark.internal.write;

import dev.lakestream.internal.catalog.StreamDescriptor;
import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** How a query's rows become records. It is checked on the driver, and opened in each task. */
interface RowLayout extends Serializable {
  /** Null if each row names its own. */
  @Nullable StreamDescriptor stream();

  Consumer<InternalRow> open(TaskWriter task);
}
