package dev.lakestream.internal.verify;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.store.Children;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.StagingAudit;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Checks that a stream's transactions can commit, and that none has waited too long. */
final class StagingCheck {
  // The materialization job takes over after one minute.
  private static final Duration JOB_PATIENCE = Duration.ofMinutes(10);
  // As long as abort_staging takes a writer to be running.
  private static final Duration WRITER_PATIENCE = Duration.ofHours(1);

  private final Storage storage;
  private final StreamDescriptor stream;
  private final ObjectCheck objects;
  private final StagingAudit audit;

  StagingCheck(Storage storage, Streams streams, StreamDescriptor stream, ObjectCheck objects) {
    this.storage = storage;
    this.stream = stream;
    this.objects = objects;
    this.audit = new StagingAudit(storage, streams, stream.ref());
  }

  void walk(StreamChecks checks) {
    for (MetadataStore.Entry entry : Children.of(storage, audit.folder())) {
      if (StagingAudit.isAborted(entry)) {
        // These pile up, so they must cost no request.
        continue;
      }
      String id = entry.key().name();
      checks.run(() -> check(id));
      Reading<List<StagingAudit.Section>> sections =
          Reading.of(storage, () -> sectionsOf(audit.find(id)));
      if (!sections.failed()) {
        objects.walkStaged(sections.value(), checks, (section, flaw) -> judge(id, section, flaw));
      }
    }
  }

  private List<StagingAudit.Section> sectionsOf(Optional<StagingAudit.Pending> pending) {
    return pending.map(StagingAudit.Pending::manifest).map(audit::fetchSections).orElse(List.of());
  }

  private List<Finding> check(String id) {
    Place place = Place.of(stream.id()).at("transaction " + id);
    Reading<Optional<StagingAudit.Pending>> pending = Reading.of(storage, () -> audit.find(id));
    if (pending.failed()) {
      return pending.toFindings(
          Fault.BROKEN_TRANSACTION,
          place,
          new Repair("Restore that record or manifest from a backup.", null));
    }
    Reading<?> manifest = Reading.of(storage, () -> sectionsOf(pending.value()));
    if (manifest.failed()) {
      return manifest.toFindings(
          Fault.BROKEN_TRANSACTION, place, restoreOrAbort("its manifest", id));
    }
    return pending.value().flatMap(found -> findStale(id, place, found)).stream().toList();
  }

  private Optional<Finding> findStale(String id, Place place, StagingAudit.Pending pending) {
    Duration age = Duration.ofMillis(storage.now() - pending.sinceMillis());
    String time = age.toMinutes() + " minutes";
    Finding finding =
        switch (pending.waitsFor()) {
          case DRIVER -> null;
          case FINISH ->
              new Finding(
                  Fault.UNFINISHED_COMMIT,
                  place,
                  "It has been committed for " + time + ", and its records may not all be visible.",
                  Repair.RUN_JOB);
          case ABORT ->
              new Finding(
                  Fault.ABANDONED_TRANSACTION,
                  place,
                  "For " + time + " it has had neither a lease nor a decision to commit it.",
                  Repair.RUN_JOB);
          case WRITER ->
              new Finding(
                  Fault.OPEN_TRANSACTION,
                  place,
                  "It has been open for " + time + ".",
                  Repair.abort("If its job has ended, abort it.", stream.id(), id, false));
          case CHECKPOINT ->
              new Finding(
                  Fault.OPEN_TRANSACTION,
                  place,
                  "It was begun "
                      + time
                      + " ago and is prepared, so a retained checkpoint or savepoint may still need it.",
                  Repair.abort(
                      "Restore its job, which commits it. Abort it only if that job will never be restored.",
                      stream.id(),
                      id,
                      true));
          case DECISION ->
              new Finding(
                  Fault.UNDECIDED_PLEDGE,
                  place,
                  "Its batch job offered it " + time + " ago, and has not decided.",
                  Repair.abort(
                      "Run the materialization job, which gives it up, or abort it. Then run the batch job again.",
                      stream.id(),
                      id,
                      true));
        };
    return Optional.ofNullable(finding)
        .filter(found -> age.compareTo(patience(pending.waitsFor())) >= 0);
  }

  private static Duration patience(StagingAudit.Wait wait) {
    return switch (wait) {
      case FINISH, ABORT -> JOB_PATIENCE;
      case WRITER, CHECKPOINT, DRIVER -> WRITER_PATIENCE;
      case DECISION -> WRITER_PATIENCE.plus(JOB_PATIENCE);
    };
  }

  /** Its objects may go once it has been given up, or finished and compacted. */
  private List<Finding> judge(String id, StagingAudit.Section section, Flaw flaw) {
    Reading<Optional<StagingAudit.Pending>> pending = Reading.of(storage, () -> audit.find(id));
    if (!flaw.fault().isDamage()
        || pending.failed()
        || pending.value().map(StagingAudit.Pending::manifest).isEmpty()) {
      return List.of();
    }
    String uri = storage.objects().uri(flaw.key());
    Repair repair =
        pending.value().orElseThrow().waitsFor() == StagingAudit.Wait.FINISH
            ? new Repair(
                "Restore "
                    + uri
                    + " from a backup. If there is none, run the materialization job, which finishes the commit, and verify again to learn the offsets to discard.",
                null)
            : restoreOrAbort(uri, id);
    return List.of(
        new Finding(
            Fault.BROKEN_TRANSACTION,
            new Place(stream.id(), section.partition(), null, null, uri),
            "Transaction " + id + " needs this object. " + flaw.problem(),
            repair));
  }

  private Repair restoreOrAbort(String what, String id) {
    return Repair.abort(
        "Restore "
            + what
            + " from a backup. Only if there is none, give up the transaction's records that are not visible yet.",
        stream.id(),
        id,
        true);
  }
}
