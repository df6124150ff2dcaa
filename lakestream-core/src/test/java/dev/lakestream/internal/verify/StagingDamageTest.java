package dev.lakestream.internal.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.transaction.LeasedWrite;
import dev.lakestream.internal.transaction.LeasedWriter;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.transaction.WriteRemains;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.TestWarehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StagingDamageTest extends DamageTest {
  @BeforeEach
  void createStream() {
    create("none");
  }

  private StagedWriter stage() {
    StagedWriter writer = new StagedWriter(warehouse.storage(), stream, UUID.randomUUID(), 0);
    TestWarehouse.append(writer, 0, "{\"id\":7}");
    writer.flush();
    return writer;
  }

  private PreparedCommit prepare() {
    try (StagedWriter writer = stage()) {
      return writer.prepare().orElseThrow();
    }
  }

  /** Its committer stops right after the decision. */
  private PreparedCommit decide() {
    PreparedCommit commit = prepare();
    Warehouse crashing =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public Entry append(Key prefix, byte[] value, long... deltas) {
                    throw new IllegalStateException("crash");
                  }
                });
    assertThatThrownBy(() -> crashing.transactions().commit(commit)).hasMessage("crash");
    return commit;
  }

  private Path staged(PreparedCommit commit, String name) {
    return path(WriteRemains.stagedFolder(stream.ref()) + "/" + commit.stagingId() + "/" + name);
  }

  private Finding warningAfter(Duration time, Fault fault) {
    assertThat(verify()).isEmpty();
    warehouse.clock.advance(time);
    assertThat(warehouse.sound().verifier().verify().isDamaged()).isFalse();
    return only(fault);
  }

  private void runJob(Finding finding) {
    assertThat(finding.repair().advice()).startsWith("Run the materialization job");
    warehouse.sound().transactions().finishAbandoned(stream.ref());
    assertThat(verify()).isEmpty();
  }

  @Test
  void whatWaitsTooLongIsAWarning() {
    try (StagedWriter unused = stage()) {
      repair(warningAfter(Duration.ofHours(1), Fault.OPEN_TRANSACTION), "abort_staging");
    }
    prepare();
    Finding prepared = warningAfter(Duration.ofHours(1), Fault.OPEN_TRANSACTION);
    assertThat(prepared.problem()).contains("checkpoint");
    repair(prepared, "abort_staging");
    decide();
    runJob(warningAfter(Duration.ofMinutes(10), Fault.UNFINISHED_COMMIT));

    LeasedWrite write = warehouse.sound().transactions().begin(null, List.of(stream.ref()));
    try (LeasedWriter task = new LeasedWriter(warehouse.storage(), stream, write.ticket())) {
      TestWarehouse.append(task, 0, "{\"id\":8}");
      task.finish();
    }
    runJob(warningAfter(Duration.ofMinutes(20), Fault.ABANDONED_TRANSACTION));
    assertThat(ids()).containsExactly(7);
  }

  @Test
  void aPledgeWithNoDecisionIsGivenUpByTheJob() {
    UUID job = UUID.randomUUID();
    List<PreparedCommit> output = List.of(prepare());
    Warehouse crashing =
        warehouse.throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public void put(String key, byte[] content) {
                    throw new IllegalStateException("crash");
                  }
                });
    assertThatThrownBy(() -> crashing.transactions().commitOnce(job, output)).hasMessage("crash");
    runJob(warningAfter(Duration.ofMinutes(70), Fault.UNDECIDED_PLEDGE));
    assertThat(ids()).isEmpty();
  }

  @Test
  void aTransactionThatCannotCommitIsDamage() throws IOException {
    Files.delete(staged(prepare(), "0"));
    repair(only(Fault.BROKEN_TRANSACTION), "abort_staging");
    flip(staged(prepare(), "manifest"), 20);
    repair(only(Fault.BROKEN_TRANSACTION), "abort_staging");
    Files.delete(staged(decide(), "manifest"));
    repair(only(Fault.BROKEN_TRANSACTION), "abort_staging");

    flip(staged(decide(), "0"), -1);
    assertThat(only(Fault.BROKEN_TRANSACTION).repair().advice())
        .contains("run the materialization job");
    warehouse.clock.advance(Duration.ofMinutes(1));
    warehouse.sound().transactions().finishAbandoned(stream.ref());
    repair(only(Fault.CORRUPT_OBJECT, 0, 1), "discard_damaged");

    garble(Key.of("/lakestream/staging/" + stream.incarnation() + "/" + prepare().stagingId()));
    assertThat(only(Fault.BROKEN_TRANSACTION).problem()).contains("/lakestream/staging/");
  }
}
