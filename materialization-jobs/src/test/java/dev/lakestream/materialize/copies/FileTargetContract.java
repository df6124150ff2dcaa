package dev.lakestream.materialize.copies;

import static dev.lakestream.materialize.copies.CopyLake.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.parquet.ParquetFooters;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.copy.CopyFile;
import dev.lakestream.materialize.internal.copy.CopyTask;
import dev.lakestream.materialize.internal.copy.Targets;
import dev.lakestream.materialize.spi.Materializer;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the table formats must do besides. */
abstract class FileTargetContract extends TargetContract {
  @Override
  protected List<String> connection() {
    return List.of();
  }

  /** The data files of the current version. */
  abstract List<Path> liveFiles(String table) throws IOException;

  abstract int snapshotCount(String table) throws IOException;

  abstract Map<String, String> properties(String table);

  Path folder() {
    return Path.of(lake.status("c", "location").get(0).replaceFirst("^file:/*", "/"));
  }

  List<Path> storedFiles() throws IOException {
    try (Stream<Path> files = Files.list(folder().resolve("data"))) {
      return files.toList();
    }
  }

  private ParquetMetadata footer(Path file, long rows) throws IOException {
    String key = lake.folder.resolve("lake").relativize(file).toString();
    return ParquetFooters.read(
        lake.warehouse.storage().objects(), new ParquetObject(key, Files.size(file), rows));
  }

  @Test
  void aKeyMovesBetweenPartitionsOfEveryKind() throws Exception {
    create(
        "id BIGINT, name STRING, at TIMESTAMP_LTZ(6), due DATE, price DECIMAL(9,2), place ROW<city STRING>",
        ".key.fields=id",
        "mode=upsert",
        "partition-by=days(at), month(due), bucket(4, id), truncate(name, 1), price, place.city");
    String row =
        "{'id':%d,'name':'%s','at':'%sT10:00:00Z','due':'1969-12-31','price':1.50,'place':{'city':'a/b=c'}}";
    lake.write(
        record("{'id':1}", row.formatted(1, "ab", "2026-01-01")),
        record("{'id':2}", row.formatted(2, "cd", "2026-01-01")),
        put(3, "x"));
    lake.copy("c");
    lake.write(record("{'id':1}", row.formatted(1, "zz", "2026-01-02")));
    lake.copy("c");

    assertThat(rows(TABLE, "id", "name", "price"))
        .containsExactlyInAnyOrder("1|zz|1.50", "2|cd|1.50", "3|x|null");
    assertThat(liveFiles(TABLE)).hasSize(3);
  }

  @Test
  void smallFilesAreMergedInOrderAndTheirSnapshotsExpire() throws Exception {
    create(COLUMNS, "sort-by=name DESC NULLS FIRST, id");
    CopyTask running = lake.task("c", false);
    List<String> sorted = new ArrayList<>();
    for (int round = 0; round < 8; round++) {
      lake.write(put(round, "b"), put(100 - round, "a"), record("k", "{'id':" + round + "}"));
      sorted.add(round, round + "|null");
      CopyLake.succeed(running);
      assertThat(liveFiles(TABLE)).hasSize(round < 7 ? round + 1 : 1);
    }
    sorted.addAll(expected(0, 8, "b"));
    sorted.addAll(expected(93, 101, "a"));
    assertThat(rows(TABLE, "id", "name")).isEqualTo(sorted);
    assertThat(storedFiles()).hasSize(9);

    // A sweep of orphans is a commit itself, which the next one expires.
    for (int sweep = 0; sweep < 2; sweep++) {
      lake.skip(Duration.ofHours(2));
      CopyLake.succeed(running);
    }
    assertThat(snapshotCount(TABLE)).isEqualTo(1);
    assertThat(storedFiles()).isEqualTo(liveFiles(TABLE));
    lake.skip(Duration.ofHours(2));
    List<ObjectStore.Listed> before = lake.warehouse.storage().objects().list("copies");
    CopyLake.succeed(running);
    assertThat(lake.warehouse.storage().objects().list("copies"))
        .containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void filesHaveTheirTargetSizeAndSnapshotsTheirLimit() throws Exception {
    create(COLUMNS, "target-file-size=40 KB", "max-snapshots=1", "properties.owner=it's us");
    SplittableRandom random = new SplittableRandom(1);
    lake.write(
        IntStream.range(0, 30_000)
            .mapToObj(id -> put(id, Long.toHexString(random.nextLong())))
            .toList());
    lake.copy("c");

    assertThat(liveFiles(TABLE))
        .hasSizeGreaterThan(3)
        .allMatch(file -> file.toFile().length() < 200_000);
    assertThat(rows(TABLE, "id")).hasSize(30_000).doesNotHaveDuplicates();
    assertThat(snapshotCount(TABLE)).isEqualTo(1);
    assertThat(properties(TABLE)).containsEntry("owner", "it's us");
  }

  @ParameterizedTest
  @ValueSource(strings = {"zstd", "snappy", "gzip", "lz4", "uncompressed"})
  void everyCodecIsWrittenAndRewritten(String codec) throws Exception {
    create(COLUMNS, ".key.fields=id", "mode=upsert", "compression=" + codec);
    lake.write(puts(0, 100, "a"));
    lake.copy("c");
    lake.write(put(0, null));
    lake.copy("c");

    assertThat(rows(TABLE, "id", "name"))
        .containsExactlyInAnyOrderElementsOf(expected(1, 100, "a"));
    assertThat(
            footer(liveFiles(TABLE).get(0), 99)
                .getBlocks()
                .get(0)
                .getColumns()
                .get(0)
                .getCodec()
                .name())
        .startsWithIgnoringCase(codec);
  }

  @Test
  void theFilesOfAPausedJobAreSweptOnlyOnceItCanNoLongerCommitThem() throws Exception {
    create(COLUMNS, "partition-by=id");
    lake.write(put(0, "a"));
    lake.copy("c");
    Path orphan =
        Files.copy(
            storedFiles().get(0),
            folder().resolve("data/lakestream-" + UUID.randomUUID() + ".parquet"));
    Path foreign = Files.writeString(folder().resolve("data/notes.parquet"), "not ours");
    lake.copy("c");
    assertThat(orphan).exists();

    // This one has read the table, and will commit only after the sweep.
    CopyTask sweeper = lake.task("c", true);
    CopyLake.succeed(sweeper);
    lake.write(put(1, "a"));
    AtomicBoolean paused = new AtomicBoolean();
    Hooks.Hook pause =
        method -> {
          if (method.equals("commit") && paused.compareAndSet(false, true)) {
            lake.skip(Duration.ofHours(2));
            CopyLake.succeed(sweeper);
          }
        };
    lake.wrap = target -> Hooks.around(target, pause, method -> {});
    assertThat(lake.failureOf("c")).contains("Cannot commit to the");
    assertThat(orphan).doesNotExist();
    assertThat(foreign).exists();

    lake.copy("c");
    assertThat(rows(TABLE, "id", "name")).containsExactlyInAnyOrderElementsOf(expected(0, 2, "a"));
  }

  @Test
  void keysOfEveryTypeAreFoundAgain() throws Exception {
    create(
        "a STRING, b DECIMAL(30,2), c DOUBLE, d BYTES, e BOOLEAN, f TIMESTAMP(3), v INT",
        ".partitions=1",
        "mode=upsert",
        "primary-key=a,b,c,d,e,f");
    String key = "'a':'%s','b':-1.25,'c':0.5,'d':'AQ==','e':true,'f':'2026-01-01 00:00:00'";
    for (int v = 0; v < 2; v++) {
      lake.write(
          record(null, "{" + key.formatted("x") + ",'v':" + v + "}"),
          record(null, "{" + key.formatted("y" + v) + ",'v':9}"));
      lake.copy("c");
    }
    lake.write(record("{" + key.formatted("y0") + "}", null));
    lake.copy("c");

    assertThat(rows(TABLE, "a", "v")).containsExactlyInAnyOrder("x|1", "y1|9");
  }

  @Test
  void aBacklogOfFiveThousandDaysFitsASmallHeap() throws Exception {
    create("id BIGINT, name STRING, day DATE", "partition-by=day");
    String padding = "x".repeat(2000);
    lake.write(
        IntStream.range(0, 25_000)
            .mapToObj(
                id ->
                    record(
                            null,
                            "{'id':%d,'name':'%s','day':'%s'}"
                                .formatted(id, padding, LocalDate.ofEpochDay(id / 5)))
                        .withPartition(0))
            .toList());

    Path log = lake.folder.resolve("log");
    Process pass =
        JavaProcess.of(OnePass.class, lake.folder.resolve("lake").toString(), lake.id.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    assertThat(pass.waitFor()).as(Files.readString(log)).isZero();
    assertThat(Files.readString(log)).contains("At most 1 open, and 25000 records");
    assertThat(liveFiles(TABLE).size()).isEqualTo(5000);
  }

  /** Copies in a JVM of 256 MB, and prints how many data files were ever open at once. */
  public static final class OnePass {
    private OnePass() {}

    public static void main(String[] args) throws IOException {
      WarehouseConfig config = WarehouseConfig.of(Map.of("warehouse", args[0]));
      try (Warehouse plain = Warehouse.open(config)) {
        OpenFiles files = new OpenFiles(plain.storage().objects());
        Warehouse watched =
            new Warehouse(
                plain.storage().withObjects(files),
                plain.tablePlace().orElseThrow()::catalog,
                () -> {});
        Targets targets =
            new Targets(watched, CopyFile.NONE, ServiceLoader.load(Materializer.class));
        CopyTask task =
            new CopyTask(
                targets,
                plain.streams().load(StreamId.parse(args[1])).ref(),
                "c",
                true,
                text -> text);
        CopyLake.succeed(task);
        System.out.println("At most " + files.most + " open, and " + task.records() + " records");
      }
    }
  }

  private static final class OpenFiles extends ForwardingObjectStore {
    private final Set<String> open = new HashSet<>();
    private int most;

    OpenFiles(ObjectStore real) {
      super(real);
    }

    @Override
    public ObjectStore.Upload create(String key) {
      ObjectStore.Upload real = super.create(key);
      if (!key.contains("/data/")) {
        return real;
      }
      open.add(key);
      most = Math.max(most, open.size());
      return new ObjectStore.Upload() {
        @Override
        public void write(byte[] source, int start, int length) {
          real.write(source, start, length);
        }

        @Override
        public void commit() {
          real.commit();
        }

        @Override
        public void close() {
          open.remove(key);
          real.close();
        }
      };
    }
  }
}
