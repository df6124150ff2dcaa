package dev.lakestream.internal.operate;

import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Raises trim marks. */
final class TrimStream {
  private static final Parameter<String> POSITION =
      Parameter.optional("to_position", String.class, "`latest`: to the end, hiding every record.");

  private record Trimmed(int partition, long before, long after, List<String> overtaken) {
    @Nullable String overtakenNames() {
      return overtaken.isEmpty() ? null : String.join(", ", overtaken);
    }
  }

  static final Procedure PROCEDURE =
      new Procedure(
          "trim_stream",
          "Hides a stream's oldest records from its readers, for good. The stream's table still gets them, and their files stay for as long as it keeps them.",
          List.of(POSITION, Target.TIME, Target.OFFSET, Target.PARTITION),
          new Layout<Trimmed>()
              .partition(Trimmed::partition)
              .number("previous_offset", "Its first offset before the call.", Trimmed::before)
              .number("first_offset", "Its first offset now. This never falls.", Trimmed::after)
              .text(
                  "trimmed_cursors",
                  "The cursors that stand below it, and so have missed records. NULL if none does.",
                  Trimmed::overtakenNames),
          TrimStream::run);

  private TrimStream() {}

  private static List<Trimmed> run(Call call) {
    Storage storage = call.storage();
    return storage.inParallel(
        Target.findAll(call, POSITION, List.of(Target.LATEST)),
        target -> storage.retrying(() -> trim(storage, target)));
  }

  private static Trimmed trim(Storage storage, Target target) {
    TrimMarks.raise(storage, target.log(), target.offset());
    long first = Math.max(target.firstOffset(), target.offset());
    List<String> overtaken =
        new Cursors(storage, target.log())
            .fetchAll().entrySet().stream()
                .filter(cursor -> cursor.getValue() < first)
                .map(Map.Entry::getKey)
                .toList();
    return new Trimmed(target.log().partition(), target.firstOffset(), first, overtaken);
  }
}
