package dev.lakestream.internal.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.table.FileChange;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.internal.table.TableRole;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableDamageTest extends DamageTest {
  private void fill(String format) {
    create(format);
    write(0, -1);
    compact();
    write(2);
    compact();
  }

  private LakeTable open(TableRole role) {
    return warehouse.sound().tables().enabled(stream).get(0).openOrCreate(stream, role);
  }

  private void rebuild(Fault fault, String... words) {
    Finding finding = only(fault);
    assertThat(finding.headline()).contains(words);
    repair(finding, "rebuild_table");
  }

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "delta"})
  void aTableIsComparedWithTheJournalAtItsOwnPosition(String format) {
    fill(format);
    CompactedRange first = recordAt(0).compacted().range();
    // The index goes on, and the table stays behind.
    Materializer indexOnly =
        new Materializer(warehouse.storage(), List.of(new IndexFollower(warehouse.storage())));
    write(3);
    indexOnly.compactAll(stream);
    warehouse.clock.advance(Duration.ofDays(1));
    indexOnly.mergeAll(stream);
    assertThat(verify()).isEmpty();

    open(TableRole.DATA)
        .apply(new FileChange(FileChange.Kind.DELETE, 2, List.of(), List.of(first.data())));
    rebuild(Fault.TABLE_MISMATCH, format + " table default.events,", "lacks", first.data().key());
    open(TableRole.DEAD_LETTERS)
        .apply(new FileChange(FileChange.Kind.APPEND, 4, List.of(first.deadLetters()), List.of()));
    rebuild(Fault.TABLE_MISMATCH, "default.events_dlt", "has this file", first.deadLetters().key());
    open(TableRole.DATA).apply(new FileChange(FileChange.Kind.APPEND, 9, List.of(), List.of()));
    rebuild(Fault.TABLE_MISMATCH, "journal ends at 4");
  }

  @Test
  void whatBefallsAnIcebergTableIsUndone() throws IOException {
    fill("iceberg");
    String file = warehouse.storage().objects().uri(recordAt(0).location());
    warehouse.table("events").newDelete().deleteFile(file).commit();
    rebuild(Fault.FOREIGN_COMMIT, "snapshot");
    warehouse.iceberg().dropTable(TableIdentifier.of("default", "events_dlt"), false);
    rebuild(Fault.MISSING_TABLE, "events_dlt");
    edit(
        local(warehouse.table("events").currentSnapshot().manifestListLocation()),
        bytes -> Arrays.copyOf(bytes, 30));
    rebuild(Fault.UNREADABLE_TABLE, "metadata");
    Files.delete(
        local(
            ((HasTableOperations) warehouse.table("events"))
                .operations()
                .current()
                .metadataFileLocation()));
    rebuild(Fault.UNREADABLE_TABLE, "does not exist");
    assertThat(warehouse.tableColumn("events", "id")).containsExactlyInAnyOrder(0, 2);
  }

  @Test
  void whatBefallsADeltaTableIsUndone() throws IOException {
    fill("delta");
    Path log = path(stream.folder() + "/_delta_log");
    String file = recordAt(0).location().substring(stream.folder().length() + 1);
    Files.writeString(
        log.resolve("00000000000000000003.json"),
        "{\"remove\":{\"path\":\"" + file + "\",\"dataChange\":true}}\n");
    rebuild(Fault.FOREIGN_COMMIT, "version 3");
    Files.delete(log.resolve("00000000000000000001.json"));
    rebuild(Fault.UNREADABLE_TABLE, "delta table default.events");
  }

  private static Path local(String uri) {
    return Path.of(URI.create(uri));
  }
}
