package dev.lakestream.internal.operate;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.verify.Finding;
import dev.lakestream.internal.verify.Verifier;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks streams, and changes nothing. */
public final class Verify {
  private static final Parameter<String> STREAM =
      Parameter.optional(
          "stream_name", String.class, "The stream, as `namespace.name`. With none, every stream.");
  private static final Parameter<Boolean> QUICK =
      Parameter.optional(
          "quick",
          Boolean.class,
          "TRUE reads no records: it checks that each object is there with its size.");

  private static final Layout<Finding> LAYOUT =
      new Layout<Finding>()
          .text("severity", "`damage` or `warning`.", row -> row.fault().severity())
          .text("kind", "The kind of finding.", row -> row.fault().label())
          .text(
              "stream_name",
              "The stream. NULL for the warehouse as a whole.",
              row -> Objects.toString(row.place().stream(), null))
          .partition(row -> row.place().partition())
          .number(
              "start_offset",
              "The first offset that is affected.",
              row -> row.place().startOffset())
          .number("end_offset", "The offset after the last.", row -> row.place().endOffset())
          .text(
              "location",
              "The object, metadata record, table or transaction.",
              row -> row.place().object())
          .text("problem", "What is wrong.", Finding::problem)
          .text("advice", "What to do.", row -> row.repair().advice())
          .text(
              "repair_call",
              "The statement that the advice speaks of, if any.",
              row -> row.repair().call());

  static final Procedure PROCEDURE =
      Procedure.ofWarehouse(
          "verify",
          "Checks streams without changing anything, and gives a row for each finding. No rows means that all is well.",
          List.of(STREAM, QUICK),
          LAYOUT,
          Verify::run);

  private Verify() {}

  /** A finding by the names of the procedure's columns, in their order. */
  public static Map<String, @Nullable Object> toFields(Finding finding) {
    ResultRow row = LAYOUT.toRow(finding);
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (Column column : LAYOUT.columns()) {
      fields.put(column.name(), row.get(fields.size()));
    }
    return fields;
  }

  private static List<Finding> run(Warehouse warehouse, Map<Parameter<?>, Object> arguments) {
    String stream = (String) arguments.get(STREAM);
    return warehouse
        .verifier()
        .verify(
            stream == null
                ? Verifier.ALL_STREAMS
                : StreamSelection.named(List.of(StreamId.parse(stream))),
            Boolean.TRUE.equals(arguments.get(QUICK)) ? Verifier.Depth.QUICK : Verifier.Depth.FULL)
        .findings();
  }
}
