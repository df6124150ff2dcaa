package dev.lakestream.internal.operate;

import dev.lakestream.internal.verify.Discard;
import dev.lakestream.internal.verify.MetadataRepair;
import java.util.List;

/** The repairs of a stream's own metadata that findings name. */
final class RepairProcedures {
  private static final Parameter<Integer> PARTITION =
      Parameter.required("partition_id", Integer.class, "The partition.");
  private static final Parameter<Long> START =
      Parameter.required("start_offset", Long.class, "The first offset of the finding.");
  private static final Parameter<Long> END =
      Parameter.required("end_offset", Long.class, "The offset after its last.");
  private static final Parameter<Boolean> TRIM =
      Parameter.required(
          "trim_partition",
          Boolean.class,
          "TRUE trims the partition to `end_offset`, so a reader that has not got there fails and says what it missed. FALSE keeps the earlier records readable, and readers pass the gap without a word.");

  private static final Layout<MetadataRepair.Step> STEPS =
      new Layout<MetadataRepair.Step>()
          .partition(MetadataRepair.Step::partition)
          .text("action", "A change that the call made.", MetadataRepair.Step::action);

  static final Procedure REPAIR =
      new Procedure(
          "repair_metadata",
          "Makes a stream's journal, index and trim marks agree again. It gives up no record.",
          List.of(),
          STEPS,
          call -> MetadataRepair.run(call.storage(), call.warehouse().tables(), call.stream()));

  static final Procedure DISCARD =
      new Procedure(
          "discard_damaged",
          "Gives up damaged records for good, in the stream and its tables, so that readers and compaction can go on. It refuses intact ones.",
          List.of(PARTITION, START, END, TRIM),
          STEPS,
          call ->
              Discard.run(
                  call.storage(),
                  call.warehouse().tables(),
                  call.stream(),
                  call.get(PARTITION),
                  call.get(START),
                  call.get(END),
                  call.get(TRIM)));

  private RepairProcedures() {}
}
