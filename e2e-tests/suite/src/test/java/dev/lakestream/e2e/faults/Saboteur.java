package dev.lakestream.e2e.faults;

import dev.lakestream.testing.servers.FaultyProxy;
import java.util.List;
import java.util.Random;

/** Causes one fault, and returns when it is over. Each method says what it did. */
final class Saboteur {
  private final Load load;
  private final Stores stores;
  private final Flink flink;
  private final Random random;

  Saboteur(Load load, long seed) {
    this.load = load;
    stores = load.stores;
    flink = load.flink;
    random = new Random(seed);
  }

  String cause(Kind kind) throws Exception {
    // Otherwise each would come just after a commit, which is what ends the round before.
    Thread.sleep(between(0, 1000));
    return switch (kind) {
      case KILL_TASKMANAGER -> kill(flink.taskManagerOf(anyJob(), random));
      case PAUSE_TASKMANAGER -> pause(flink.taskManagerOf(anyJob(), random), between(500, 3000));
      case ZOMBIE_TASKMANAGER -> zombieTaskManager();
      case KILL_JOBMANAGER -> kill(flink.jobManager);
      case PAUSE_JOBMANAGER ->
          pause(flink.jobManager, flink.heartbeatTimeoutMillis + between(0, 2000));
      case RESCALE -> rescale(anyJob());
      case SECOND_MATERIALIZER -> secondMaterializer();
      case FULL_WAREHOUSE_DISK -> fillWarehouse();
      case FULL_CHECKPOINT_DISK -> fill(load.checkpointDisk, List.of(flink.jobManager, load.spark));
      case KILL_SPARK -> kill(load.spark);
      case PAUSE_SPARK -> pause(load.spark, between(500, 4000));
      case ZOMBIE_SPARK -> zombieSpark();
      case KILL_OXIA -> killAndAwait(stores.oxia.orElseThrow(), stores::awaitOxia);
      case PAUSE_OXIA -> pause(stores.oxia.orElseThrow(), between(500, 4000));
      case CUT_OXIA -> cut(stores.oxiaProxy);
      case LOSE_OXIA_REPLIES -> loseOxiaReplies();
      case KILL_S3 -> killAndAwait(stores.s3, stores::awaitS3);
      case PAUSE_S3 -> pause(stores.s3, between(500, 4000));
      case CUT_S3 -> cut(stores.s3Proxy);
      case LOSE_S3_REPLIES -> loseS3Replies();
    };
  }

  private String kill(Service service) throws Exception {
    String victim = service.current().id;
    service.kill(0);
    return victim;
  }

  /** A store's fault lasts until it serves again: its own start is not ours to answer for. */
  private String killAndAwait(Service store, Run.Step serves) throws Exception {
    String victim = store.current().id;
    store.kill(between(0, 1000));
    serves.run();
    return victim;
  }

  private String pause(Service service, long millis) throws Exception {
    Service.Life victim = service.current();
    victim.pause();
    Thread.sleep(millis);
    victim.resume();
    return victim.id + ", " + millis + " ms";
  }

  /** It wakes when Flink has given it up, and its job has checkpointed elsewhere. */
  private String zombieTaskManager() throws Exception {
    FlinkJob job = anyJob();
    Service.Life zombie = flink.taskManagerOf(job, random).current();
    zombie.pause();
    load.run.await(
        "Flink to give up " + zombie.id,
        () -> !flink.get("taskmanagers").ok().findValuesAsText("id").contains(zombie.id));
    long givenUp = System.currentTimeMillis();
    if (job == load.materializer) {
      load.awaitTableAppend(Feed.KEYED, givenUp);
    } else {
      load.awaitNewRecord(job == load.writer ? Feed.KEYED : Feed.COPY, givenUp);
    }
    Thread.sleep(between(0, 1000));
    zombie.resume();
    return zombie.id + ", with tasks of " + job;
  }

  /** It wakes when a second driver has written from the same checkpoint. */
  private String zombieSpark() throws Exception {
    try (Service.Life zombie = load.spark.current()) {
      zombie.pause();
      load.spark.startSuccessor();
      load.awaitNewRecord(Feed.SPARK, System.currentTimeMillis());
      Thread.sleep(between(0, 1000));
      zombie.resume();
      // Spark ends it once it finds that the checkpoint has moved on.
      long deadline = System.currentTimeMillis() + 10_000;
      load.run.await(
          "the old driver", () -> !zombie.isRunning() || System.currentTimeMillis() > deadline);
      return zombie.id + (zombie.isRunning() ? ", which was then killed" : ", which then failed");
    }
  }

  private String rescale(FlinkJob job) throws Exception {
    int before = job.parallelism();
    int after = (before + random.nextInt(2)) % 3 + 1;
    boolean withSavepoint = random.nextBoolean();
    job.stop(withSavepoint);
    job.start(after);
    String from = withSavepoint ? "a savepoint" : "a retained checkpoint";
    return "%s from %d to %d, by %s".formatted(job, before, after, from);
  }

  private String secondMaterializer() throws Exception {
    load.secondMaterializer.start(1).awaitCheckpoints(4);
    load.secondMaterializer.stop(false);
    return "for 4 checkpoints";
  }

  /** The run stops that job again, once it has timed its recovery. */
  private String fillWarehouse() throws Exception {
    load.localMaterializer.start(1);
    load.awaitTableAppend(Feed.LOCAL, System.currentTimeMillis());
    return fill(load.warehouseDisk, flink.taskManagers);
  }

  private String fill(Disk disk, List<Service> users) throws Exception {
    long millis = between(2000, 4500);
    disk.fill(millis, users);
    return millis + " ms";
  }

  private String cut(FaultyProxy proxy) throws InterruptedException {
    long millis = between(100, 3000);
    proxy.setDown(true);
    Thread.sleep(millis);
    proxy.setDown(false);
    return millis + " ms";
  }

  /** Oxia carries out what is in flight, and its clients must then send that again. */
  private String loseOxiaReplies() throws InterruptedException {
    FaultyProxy proxy = stores.oxiaProxy;
    long before = proxy.lostReplies();
    for (int i = 0; i < 3 || proxy.lostReplies() == before; i++) {
      Thread.sleep(between(100, 600));
      proxy.dropReplies();
      Thread.sleep(between(200, 700));
      proxy.cutConnections();
    }
    return proxy.lostReplies() - before + " replies";
  }

  private String loseS3Replies() throws InterruptedException {
    FaultyProxy proxy = stores.s3Proxy;
    long before = proxy.lostReplies();
    proxy.cutAtEveryNthReply(3);
    Thread.sleep(between(1500, 3000));
    load.run.await("a reply of S3 to lose", () -> proxy.lostReplies() > before);
    proxy.cutAtEveryNthReply(0);
    return proxy.lostReplies() - before + " replies";
  }

  private FlinkJob anyJob() {
    return List.of(load.writer, load.writer, load.copier, load.materializer).get(random.nextInt(4));
  }

  private long between(long least, long most) {
    return random.nextLong(least, most);
  }
}
