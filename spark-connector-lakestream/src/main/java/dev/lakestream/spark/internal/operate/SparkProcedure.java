package dev.lakestream.spark.internal.operate;

import dev.lakestream.internal.operate.Procedure;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A procedure. It has one signature, to which Spark fits the arguments, and runs on the driver. */
record SparkProcedure(WarehouseConfig config, Procedure procedure) implements BoundProcedure {

  /**
   * A class of its own, because Spark tells by the type whether it has arranged the arguments yet.
   * Were one object both, a call with an expression among them would run before that.
   */
  record Unbound(SparkProcedure bound) implements UnboundProcedure {
    @Override
    public String name() {
      return bound.name();
    }

    @Override
    public String description() {
      return bound.description();
    }

    @Override
    public BoundProcedure bind(StructType inputType) {
      return bound;
    }
  }

  private record Result(StructType readSchema, List<InternalRow> all) implements LocalScan {
    @Override
    public InternalRow[] rows() {
      return all.toArray(InternalRow[]::new);
    }
  }

  @Override
  public String name() {
    return procedure.name();
  }

  @Override
  public String description() {
    return procedure.description();
  }

  @Override
  public ProcedureParameter[] parameters() {
    return procedure.parameters().stream()
        .map(SparkProcedure::toParameter)
        .toArray(ProcedureParameter[]::new);
  }

  @Override
  public boolean isDeterministic() {
    return false;
  }

  @Override
  public Iterator<Scan> call(InternalRow input) {
    List<@Nullable Object> arguments = new ArrayList<>();
    for (ProcedureParameter parameter : parameters()) {
      arguments.add(SparkValues.fromSpark(input, arguments.size(), parameter.dataType()));
    }
    try (Warehouse warehouse = Warehouse.openLingering(config)) {
      List<InternalRow> rows =
          procedure.call(warehouse, arguments).stream().map(SparkValues::toSpark).toList();
      return List.<Scan>of(new Result(SparkTypes.toSpark(procedure.columns()), rows)).iterator();
    }
  }

  private static ProcedureParameter toParameter(Column parameter) {
    ProcedureParameter.Builder builder =
        ProcedureParameter.in(parameter.name(), SparkTypes.toSpark(parameter.type()))
            .comment(parameter.comment());
    return (parameter.nullable() ? builder.defaultValue("NULL") : builder).build();
  }

  @Override
  public String toString() {
    return name();
  }
}
