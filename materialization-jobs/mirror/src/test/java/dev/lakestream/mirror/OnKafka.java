package dev.lakestream.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.facade.WarehouseCatalog;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.mirror.internal.MirrorSettings;
import dev.lakestream.mirror.internal.Progress;
import dev.lakestream.mirror.internal.Share;
import dev.lakestream.mirror.internal.Worker;
import dev.lakestream.testing.ForwardingMetadataStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a new warehouse, and all the same broker. It runs workers without Flink. */
@Timeout(300)
abstract class OnKafka {
  static Kafka kafka;

  @RegisterExtension
  static final BeforeAllCallback ONE_BROKER =
      context -> {
        if (kafka == null) {
          kafka = new Kafka();
          context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).put(Kafka.class, kafka);
        }
      };

  @TempDir Path folder;
  Warehouse warehouse;
  private final List<Running> started = new ArrayList<>();

  /** A worker on a thread of its own. */
  record Running(Worker worker, Progress progress, CompletableFuture<Void> end) {
    /** Fails if the worker does. */
    void await(Callable<Boolean> condition) throws Exception {
      Await.until(
          () -> {
            end.getNow(null);
            return condition.call();
          });
    }

    Throwable awaitFailure() {
      return end.handle((done, failure) -> failure.getCause()).join();
    }

    void stop() {
      worker.stop();
      end.join();
    }
  }

  @BeforeEach
  void openWarehouse() {
    warehouse = Warehouse.open(WarehouseConfig.of(Map.of("warehouse", location())));
  }

  @AfterEach
  void closeWarehouse() {
    started.forEach(running -> running.worker().stop());
    started.forEach(running -> running.end().exceptionally(failure -> null).join());
    warehouse.close();
  }

  String location() {
    return folder.resolve("warehouse").toString();
  }

  /** An option that {@code more} has replaces the one that it would otherwise get. */
  List<String> arguments(String topics, String... more) {
    List<String> all = new ArrayList<>(List.of(more));
    Map.of(
            "--warehouse",
            location(),
            "--topics",
            topics,
            "--bootstrap-servers",
            kafka.broker.address,
            "--commit-interval",
            "100 ms",
            "--discovery-interval",
            "300 ms",
            "--stream-option",
            "table.formats=none")
        .forEach(
            (option, value) -> {
              if (!all.contains(option)) {
                all.addAll(List.of(option, value));
              }
            });
    return all;
  }

  private MirrorSettings settings(List<String> arguments) {
    return MirrorJob.parse(arguments.toArray(String[]::new)).settings();
  }

  Progress once(String topics, String... more) {
    return once(new Share(0, 1), topics, more);
  }

  Progress once(Share share, String topics, String... more) {
    List<String> arguments = arguments(topics, more);
    arguments.add("--once");
    Progress progress = new Progress();
    new Worker(settings(arguments), share, warehouse, progress).run();
    return progress;
  }

  Running start(String topics, String... more) {
    return start(warehouse, topics, more);
  }

  Running start(Warehouse on, String topics, String... more) {
    Progress progress = new Progress();
    Worker worker = new Worker(settings(arguments(topics, more)), new Share(0, 1), on, progress);
    started.add(
        new Running(
            worker,
            progress,
            CompletableFuture.runAsync(worker::run, task -> new Thread(task).start())));
    return started.get(started.size() - 1);
  }

  /** Runs the hook before each compare-and-set, and counts looks at cursors. */
  Warehouse watched(Consumer<Key> beforeChange, AtomicInteger looks) {
    return new Warehouse(
        warehouse
            .storage()
            .withMetadata(
                new ForwardingMetadataStore(warehouse.storage().metadata()) {
                  @Override
                  public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
                    beforeChange.accept(key);
                    return super.putIf(key, value, expectedVersion);
                  }

                  @Override
                  public List<Entry> scan(Key from, Key until, int limit) {
                    looks.addAndGet(from.path().startsWith("/lakestream/cursors/") ? 1 : 0);
                    return super.scan(from, until, limit);
                  }
                }),
        () -> null,
        () -> {});
  }

  /** Starts a worker, and holds it before its first change under a path while something happens. */
  Running startAndPause(String path, Callable<?> meanwhile, String topics, String... more)
      throws Exception {
    CompletableFuture<Void> asleep = new CompletableFuture<>();
    CompletableFuture<Void> woken = new CompletableFuture<>();
    Consumer<Key> pause =
        key -> {
          if (key.path().startsWith(path) && asleep.complete(null)) {
            woken.join();
          }
        };
    Running sleeper = start(watched(pause, new AtomicInteger()), topics, more);
    try {
      sleeper.await(asleep::isDone);
      meanwhile.call();
    } finally {
      woken.complete(null);
    }
    return sleeper;
  }

  StreamDescriptor stream(String name) {
    return warehouse.streams().load(StreamId.parse(name));
  }

  List<StreamRecord> records(String name, int partition, long from) {
    return new WarehouseCatalog(warehouse)
        .log(StreamId.parse(name), partition)
        .read(from, Integer.MAX_VALUE);
  }

  /** Partition by partition. None if there is no such stream. */
  List<Row> rows(String name) {
    return warehouse.streams().find(StreamId.parse(name)).stream()
        .flatMap(stream -> IntStream.range(0, stream.partitionCount()).boxed())
        .flatMap(partition -> records(name, partition, 0).stream())
        .map(Row::of)
        .toList();
  }

  Cursors cursors(String name, int partition) {
    return new Cursors(warehouse.storage(), stream(name).log(partition));
  }

  void assertMirrored(String topic) {
    assertThat(rows(topic)).isNotEmpty().isEqualTo(kafka.rows(topic));
  }

  void awaitMirrored(Running running, String topic) throws Exception {
    int count = kafka.rows(topic).size();
    running.await(() -> rows(topic).size() >= count);
    assertMirrored(topic);
  }
}
