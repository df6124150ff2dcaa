package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.ursa.Refusals;
import dev.lakestream.internal.warehouse.Warehouse;
import java.io.Serializable;
import java.util.Iterator;

/** One stream's system table, in a form that an engine can send to the task that reads it. */
public record SystemTableRef(StreamRef stream, String name, boolean attached)
    implements Serializable {

  public SystemTable table() {
    return SystemTables.named(name).orElseThrow();
  }

  /** Lets an engine fail while it plans, and not in a running job. */
  public void checkReadable() {
    if (attached && !table().inAttached()) {
      throw Refusals.of("read " + this);
    }
  }

  /** The rows as they are now. The warehouse must stay open while they are read. */
  public Iterator<ResultRow> read(Warehouse warehouse) {
    checkReadable();
    return table().rows().apply(warehouse, warehouse.streams().load(stream));
  }

  /** The error for an attempt to write to it, alter it or drop it. */
  public LakestreamException readOnly() {
    return INVALID.error(
        "Cannot change %s: it is a system table, which only describes stream %s. Use the stream itself, or a procedure in the namespace %s.",
        this, stream.id(), Procedures.NAMESPACE);
  }

  @Override
  public String toString() {
    return stream.id().toString() + SystemTables.SEPARATOR + name;
  }
}
