package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Moves and removes cursors. */
final class CursorProcedures {
  private static final Parameter<String> CURSOR =
      Parameter.required("cursor_name", String.class, "The cursor.");
  private static final Parameter<String> POSITION =
      Parameter.optional(
          "to_position", String.class, "`earliest`: to the first offset. `latest`: to the end.");

  private record Moved(int partition, @Nullable Long before, long after) {}

  private record Deleted(LogRef log, long before) {}

  static final Procedure RESET =
      new Procedure(
          "reset_cursor",
          "Moves a cursor forward or back, and creates it if need be.",
          List.of(CURSOR, POSITION, Target.TIME, Target.OFFSET, Target.PARTITION),
          new Layout<Moved>()
              .partition(Moved::partition)
              .number(
                  "previous_offset",
                  "Where the cursor stood. NULL if it had no position there.",
                  Moved::before)
              .number("next_offset", "The offset that its reader reads next.", Moved::after),
          CursorProcedures::reset);

  static final Procedure DELETE =
      new Procedure(
          "delete_cursor",
          "Removes a cursor from every partition.",
          List.of(CURSOR),
          new Layout<Deleted>()
              .partition(row -> row.log().partition())
              .number("previous_offset", "Where the cursor stood.", Deleted::before),
          CursorProcedures::delete);

  private CursorProcedures() {}

  private static List<Moved> reset(Call call) {
    Storage storage = call.storage();
    String name = call.get(CURSOR);
    List<Target> targets = Target.findAll(call, POSITION, List.of(Target.EARLIEST, Target.LATEST));
    for (Target target : targets) {
      if (target.offset() < target.firstOffset()) {
        throw INVALID.error(
            "Cannot move cursor '%s' to offset %d of %s: that offset has been trimmed. Give one from %d on.",
            name, target.offset(), target.log(), target.firstOffset());
      }
    }
    return storage.inParallel(
        targets,
        target -> {
          Cursors cursors = new Cursors(storage, target.log());
          Optional<Long> before = storage.retrying(() -> findOrClear(cursors, name));
          return storage.retrying(
              () -> {
                cursors.store(name, target.offset());
                return new Moved(target.log().partition(), before.orElse(null), target.offset());
              });
        });
  }

  /** A record that cannot be read cannot be updated either. */
  private static Optional<Long> findOrClear(Cursors cursors, String name) {
    try {
      return cursors.find(name);
    } catch (LakestreamException e) {
      if (e.kind() != CORRUPT) {
        throw e;
      }
      cursors.delete(name);
      return Optional.empty();
    }
  }

  private static List<Deleted> delete(Call call) {
    Storage storage = call.storage();
    String name = call.get(CURSOR);
    List<Deleted> positions =
        storage
            .inParallel(
                call.stream().logs(),
                log ->
                    storage
                        .retrying(() -> new Cursors(storage, log).find(name))
                        .map(offset -> new Deleted(log, offset)))
            .stream()
            .flatMap(Optional::stream)
            .toList();
    if (positions.isEmpty()) {
      throw NOT_FOUND.error(
          "Stream %s has no cursor '%s'. The table `%s$cursors` lists those that it has.",
          call.stream().id(), name, call.stream().id().name());
    }
    return storage.inParallel(
        positions,
        position ->
            storage.retrying(
                () -> {
                  new Cursors(storage, position.log()).delete(name);
                  return position;
                }));
  }
}
