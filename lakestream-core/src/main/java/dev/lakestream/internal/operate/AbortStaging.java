package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.internal.operate.StagingTable.Staged;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.transaction.StagedWork;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives up transactions. A checkpoint that names an aborted transaction can never be restored, so
 * whatever a checkpoint may name, now or soon, takes {@code force}.
 */
final class AbortStaging {
  /** A live streaming writer ends its transaction at each checkpoint, well within this. */
  private static final Duration PRESUMED_LIVE = Duration.ofHours(1);

  private static final Parameter<String> OLDER_THAN =
      Parameter.optional(
          "older_than",
          String.class,
          "Every transaction of at least this age, such as `12 h` or `7 d`.");
  private static final Parameter<String> TRANSACTION =
      Parameter.optional(
          "transaction_id",
          String.class,
          "This transaction only. The call fails if it cannot be aborted.");
  private static final Parameter<Boolean> FORCE =
      Parameter.optional(
          "force",
          Boolean.class,
          "TRUE also aborts prepared transactions, those pledged to a Flink commit that is not decided, and open ones whose writer may be running.");

  private record Outcome(String id, String state, @Nullable String keptBecause) {}

  static final Procedure PROCEDURE =
      new Procedure(
          "abort_staging",
          "Gives up transactions that their writers left behind. Their records never reach the stream.",
          List.of(OLDER_THAN, TRANSACTION, FORCE),
          new Layout<Outcome>()
              .text("transaction_id", "The transaction's name.", Outcome::id)
              .text("previous_state", "Its state before the call.", Outcome::state)
              .flag("is_aborted", "Whether it is aborted now.", row -> row.keptBecause() == null)
              .text("reason", "Why it was kept. NULL if it is aborted.", Outcome::keptBecause),
          AbortStaging::run);

  private AbortStaging() {}

  private static List<Outcome> run(Call call) {
    call.requireOneOf(OLDER_THAN, TRANSACTION);
    return call.find(TRANSACTION)
        .map(id -> List.of(abortBroken(call, id).orElseGet(() -> abortNamed(call, id))))
        .orElseGet(() -> abortOld(call));
  }

  private static List<Outcome> abortOld(Call call) {
    String name = OLDER_THAN.name();
    Duration age = Option.duration(name, "").get(Map.of(name, call.get(OLDER_THAN)));
    List<Staged> old =
        StagingTable.list(call.warehouse(), call.stream()).stream()
            .filter(staged -> staged.transaction().phase() != StagedWork.Phase.ABORTED)
            .filter(staged -> staged.ageMillis() >= age.toMillis())
            .toList();
    return abort(call, old);
  }

  private static Optional<Outcome> abortBroken(Call call, String id) {
    return call.find(FORCE).orElse(false)
        ? new StagedWork(call.storage(), call.stream().ref())
            .abortIfBroken(id)
            .map(phase -> new Outcome(id, phase.name().toLowerCase(Locale.ROOT), null))
        : Optional.empty();
  }

  private static Outcome abortNamed(Call call, String id) {
    Staged staged =
        StagingTable.list(call.warehouse(), call.stream()).stream()
            .filter(found -> found.transaction().id().equals(id))
            .findAny()
            .orElseThrow(
                () ->
                    NOT_FOUND.error(
                        "Stream %s has no transaction '%s'. It may have been committed since. The table `%s$staging` lists those that it has.",
                        call.stream().id(), id, call.stream().id().name()));
    Outcome outcome = abort(call, List.of(staged)).get(0);
    if (outcome.keptBecause() != null) {
      throw INVALID.error(
          "Cannot abort transaction %s of stream %s. %s",
          id, call.stream().id(), outcome.keptBecause());
    }
    return outcome;
  }

  private static List<Outcome> abort(Call call, List<Staged> chosen) {
    boolean force = call.find(FORCE).orElse(false);
    List<StagedWork.Transaction> allowed =
        chosen.stream()
            .filter(staged -> objection(staged, force).isEmpty())
            .map(Staged::transaction)
            .toList();
    Set<StagedWork.Transaction> aborted =
        Set.copyOf(new StagedWork(call.storage(), call.stream().ref()).abort(allowed));
    return chosen.stream()
        .map(
            staged ->
                new Outcome(
                    staged.transaction().id(),
                    staged.state(),
                    aborted.contains(staged.transaction())
                        ? null
                        : objection(staged, force).orElseGet(() -> whyOvertaken(staged))))
        .toList();
  }

  private static String whyOvertaken(Staged staged) {
    return staged.transaction().phase() == StagedWork.Phase.PLEDGED
        ? "Its commit is decided or under way, or is up to a Spark driver's lease. The materialization job will finish it or give it up."
        : "Its commit began during this call.";
  }

  private static Optional<String> objection(Staged staged, boolean force) {
    return Optional.ofNullable(
        switch (staged.transaction().phase()) {
          case OPEN -> force ? null : signOfLife(staged);
          case PREPARED ->
              force
                  ? null
                  : "It is prepared, so a Flink checkpoint or savepoint may hold it. Restoring that job commits it; after an abort, the restore would fail. If the job will never be restored, add force => TRUE.";
          case PLEDGED ->
              force
                  ? null
                  : "Its job has offered it for a commit. The materialization job finishes it if that was decided, and otherwise gives it up. To give up a Flink job's undecided commit now, add force => TRUE.";
          case DECIDED ->
              "Its commit is decided, so it is never aborted. Its committer or the materialization job will finish it.";
          case ABORTED -> null;
        });
  }

  private static @Nullable String signOfLife(Staged open) {
    if (open.transaction().leaseHeld()) {
      return "Its Spark driver still holds the lease, and would fail to commit. To abort it all the same, add force => TRUE.";
    }
    return open.ageMillis() < PRESUMED_LIVE.toMillis()
        ? "It is less than an hour old, so its writer may be running, and would fail to commit. If that job has ended for good, add force => TRUE."
        : null;
  }
}
