package dev.lakestream.e2e.faults;

import dev.lakestream.e2e.Bundle;
import dev.lakestream.e2e.Jars;
import dev.lakestream.e2e.SparkCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;

/** The servers, and all that writes, reads and materializes on them while the faults happen. */
final class Load {
  private static final long PLANNED_MILLIS_PER_FAULT = 9000;
  private static final int HEARTBEAT_TIMEOUT_SECONDS = 5;

  final Run run;
  final Disk checkpointDisk;
  final Disk warehouseDisk;
  final Flink flink;
  final Stores stores;
  final Lake remote;
  final Lake local;
  final Supply supply;
  final Service spark;
  final FlinkJob writer;
  final FlinkJob copier;
  final FlinkJob localWriter;
  final FlinkJob materializer;
  final FlinkJob secondMaterializer;
  final FlinkJob localMaterializer;
  final Map<Feed, Dump> readers = new EnumMap<>(Feed.class);

  private final int slowdown;

  Load(Run run, Settings settings) throws Exception {
    this.run = run;
    slowdown = settings.slowdown;
    long warehouseMebibytes = 128L + settings.faults + settings.records / 200_000;
    checkpointDisk = new Disk(run, "checkpoints", 64, !settings.noMounts);
    warehouseDisk = new Disk(run, "local", warehouseMebibytes, checkpointDisk.isMounted);
    flink = new Flink(run, HEARTBEAT_TIMEOUT_SECONDS * slowdown);
    stores = new Stores(run);
    // Opening gives a store only seconds to answer, which a busy machine can miss.
    remote =
        run.awaitValue(
            "the warehouse",
            () -> Optional.of(run.own(new Lake(stores.options(), stores.rest.catalog()))));
    local = run.own(new Lake(warehouseDisk.folder.resolve("warehouse").toString()));
    Path dumps = Files.createDirectories(run.folder.resolve("check"));
    for (Feed feed : Feed.values()) {
      lake(feed).create(feed.id());
      Dump reader = run.own(new Dump(lake(feed), feed.id(), dumps.resolve(feed + "-live.tsv")));
      readers.put(feed, reader);
      run.repeat("reader of " + feed, 1, () -> reader.catchUp(Duration.ofMillis(500)));
    }
    long plannedMillis = PLANNED_MILLIS_PER_FAULT * settings.faults * slowdown;
    supply = new Supply(run, settings.records, plannedMillis);
    spark = startSpark();
    flink.awaitStart();
    // Beside running jobs its start takes minutes, all of which they would spend on checkpoints.
    awaitNewRecord(Feed.SPARK, 1);
    Path ids = supply.file(Feed.KEYED);
    writer = job("writer", remote, "keyed", ids, Feed.KEYED, "keyless", ids, Feed.KEYLESS).start(2);
    copier = job("copier", remote, "copy", Feed.KEYLESS, Feed.COPY).start(2);
    localWriter = job("local-writer", local, "keyed", supply.file(Feed.LOCAL), Feed.LOCAL).start(1);
    materializer = materializer("materializer", remote).start(2);
    secondMaterializer = materializer("second-materializer", remote);
    // It runs only around a full disk and at the end, since it would slow every other recovery.
    localMaterializer = materializer("local-materializer", local);
  }

  Lake lake(Feed feed) {
    return feed == Feed.LOCAL ? local : remote;
  }

  /**
   * Waits until a record is visible that was written at that time or later. Returns when it was.
   */
  long awaitNewRecord(Feed feed, long sinceMillis) throws InterruptedException {
    Dump reader = readers.get(feed);
    run.await("new records in " + feed, () -> reader.firstSightOf(sinceMillis).isPresent());
    return reader.firstSightOf(sinceMillis).orElseThrow();
  }

  /**
   * Waits until the Iceberg table has gained records at that time or later. Returns when it did.
   */
  long awaitTableAppend(Feed feed, long sinceMillis) throws InterruptedException {
    return run.awaitValue(
        "the table of " + feed + " to advance",
        () ->
            StreamSupport.stream(
                    lake(feed).icebergTable(feed.id()).snapshots().spliterator(), false)
                .filter(snapshot -> snapshot.operation().equals("append"))
                .map(Snapshot::timestampMillis)
                .filter(millis -> millis >= sinceMillis)
                .findFirst());
  }

  /** Ends the supply, waits until streams and tables have all of it, and stops the jobs. */
  void drain() throws Exception {
    supply.end();
    localMaterializer.start(1);
    try {
      for (Feed feed : Feed.values()) {
        run.await(
            "all records of " + feed, () -> readers.get(feed).records() >= supply.count(feed));
      }
      for (Feed feed : Feed.values()) {
        run.await("the tables of " + feed + " to catch up", () -> areTablesComplete(feed));
      }
    } finally {
      spark.close();
      for (FlinkJob job :
          List.of(
              writer, copier, localWriter, materializer, secondMaterializer, localMaterializer)) {
        job.stop(false);
      }
      for (Dump reader : readers.values()) {
        reader.close();
      }
    }
  }

  private boolean areTablesComplete(Feed feed) {
    Lake lake = lake(feed);
    String rows = lake.icebergTable(feed.id()).currentSnapshot().summary().get("total-records");
    return Long.parseLong(rows) >= readers.get(feed).records()
        && lake.tablesFollowJournal(feed.id());
  }

  private FlinkJob job(String name, Lake lake, Object... pipelines) throws Exception {
    List<String> arguments = lake.arguments();
    List.of(pipelines).forEach(word -> arguments.add(word.toString()));
    var program =
        new FlinkJob.Program(
            Flink.LOAD_JAR, "dev.lakestream.programs.FlinkLoad", arguments, slowdown + " s");
    return new FlinkJob(run, flink, name, program, checkpointDisk.folder);
  }

  private FlinkJob materializer(String name, Lake lake) throws Exception {
    List<String> arguments = lake.arguments("--option");
    arguments.addAll(List.of("--grace-period", "15 min"));
    String main = "dev.lakestream.materialize.MaterializeJob";
    var program =
        new FlinkJob.Program(Flink.MATERIALIZER_JAR, main, arguments, 2 * slowdown + " s");
    return new FlinkJob(run, flink, name, program, checkpointDisk.folder);
  }

  /** The driver runs the tasks too, so a paused one has both to go on with. */
  private Service startSpark() throws Exception {
    List<String> program = new ArrayList<>(List.of("--class", "dev.lakestream.programs.SparkLoad"));
    program.addAll(List.of(Jars.programs().toString(), supply.file(Feed.SPARK).toString()));
    program.addAll(remote.arguments());
    program.add("topic=" + Feed.SPARK);
    program.add("checkpointLocation=" + checkpointDisk.folder.resolve("spark"));
    Path bundle = Bundle.SPARK.jar();
    return Service.start(
        run,
        "spark",
        (id, logs, temp) ->
            new SparkCluster(temp)
                .startDriver(
                    List.of(bundle),
                    Map.of(
                        "spark.master", "local[2]",
                        "spark.log.level", "WARN",
                        "spark.driver.extraJavaOptions",
                            Flink.JVM_OPTIONS + " -Djava.io.tmpdir=" + temp),
                    program,
                    logs));
  }
}
