package dev.lakestream.materialize.copies;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.Lakestream;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.operate.SystemTableRef;
import dev.lakestream.internal.operate.SystemTables;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnEdits;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.copy.CopyFile;
import dev.lakestream.materialize.internal.copy.CopyTask;
import dev.lakestream.materialize.internal.copy.Targets;
import dev.lakestream.materialize.spi.Copy;
import dev.lakestream.materialize.spi.Materializer;
import dev.lakestream.materialize.spi.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A warehouse with one stream, whose copies a test runs turn by turn, without Flink. */
public final class CopyLake implements AutoCloseable {
  public final Path folder;
  public final StreamId id;
  public final Warehouse warehouse;
  public final StreamCatalog catalog;

  /** Every target is opened through this, so that a test can make it fail. */
  public UnaryOperator<Target> wrap = target -> target;

  private final AtomicLong skippedMillis = new AtomicLong();
  private final List<Targets> opened = new ArrayList<>();
  private CopyFile file = CopyFile.NONE;

  public CopyLake(Path folder) {
    this.folder = folder;
    // Servers outlive a test, so each has a namespace of its own.
    this.id = new StreamId("n" + UUID.randomUUID().toString().substring(0, 8), "orders");
    Map<String, String> options = Map.of("warehouse", folder.resolve("lake").toString());
    this.warehouse =
        Warehouse.open(
            WarehouseConfig.of(options), () -> Instant.now().plusMillis(skippedMillis.get()));
    this.catalog = Lakestream.open(options);
    catalog.createNamespace(id.namespace(), Map.of());
  }

  /** Reads {@code key=value} pairs. */
  public static Map<String, String> options(String... pairs) {
    Map<String, String> options = new HashMap<>();
    Stream.of(pairs).map(pair -> pair.split("=", 2)).forEach(pair -> options.put(pair[0], pair[1]));
    return options;
  }

  /** Gives the job a --copies file of these lines. */
  public void connect(List<String> lines) throws IOException {
    file = CopyFile.read(Files.write(folder.resolve("copies.properties"), lines), false);
  }

  public void create(String columns, String... pairs) {
    Map<String, String> all = options("partitions=3", "table.formats=none");
    all.putAll(options(pairs));
    catalog.createStream(id, columns, all);
  }

  public void set(String... pairs) {
    catalog.setStreamOptions(id, options(pairs));
  }

  public void alter(UnaryOperator<ColumnEdits> edit) {
    warehouse.streams().alter(id, edit, settings -> settings);
  }

  public StreamDescriptor stream() {
    return warehouse.streams().load(id);
  }

  public void skip(Duration time) {
    skippedMillis.addAndGet(time.toMillis());
  }

  /** A record whose texts have ' for ". Either may be null. */
  public static Message record(String key, String value) {
    return Message.of(bytes(key), bytes(value));
  }

  private static byte[] bytes(String text) {
    return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
  }

  public void append(List<Message> messages) {
    try (StreamWriter writer = catalog.openWriter(id)) {
      for (Message message : messages) {
        var unused = writer.write(message);
      }
    }
  }

  /** Appends and compacts. */
  public void write(List<Message> messages) {
    append(messages);
    warehouse.materializer().compactAll(stream());
  }

  public void write(Message... messages) {
    write(List.of(messages));
  }

  /** A task as a job has it that has just started. */
  public CopyTask task(String copy, boolean once) {
    List<Materializer> kinds =
        ServiceLoader.load(Materializer.class).stream()
            .<Materializer>map(found -> new Wrapped(found.get()))
            .toList();
    Targets targets = new Targets(warehouse, file, kinds);
    opened.add(targets);
    return new CopyTask(targets, stream().ref(), copy, once, file::hideSecrets);
  }

  /** Takes turns until it rests or fails, and returns its failure. */
  public static Optional<LakestreamException> runOut(CopyTask task) {
    CopyTask.Next next;
    do {
      next = task.turn();
    } while (next instanceof CopyTask.Again && task.failure().isEmpty());
    return task.failure();
  }

  /** One pass, which ends with a quiet table. */
  public void copy(String copy) {
    succeed(task(copy, true));
  }

  public static void succeed(CopyTask task) {
    runOut(task)
        .ifPresent(
            failure -> {
              throw failure;
            });
  }

  /** The message of a pass that must fail. */
  public String failureOf(String copy) {
    return runOut(task(copy, true))
        .orElseThrow(() -> new AssertionError("The copy did not fail"))
        .getMessage();
  }

  /** Some columns of the copy's row in $materialization, or nothing if it has none. */
  public List<String> status(String copy, String... columns) {
    SystemTableRef table =
        SystemTables.find(warehouse.streams(), id.namespace(), id.name() + "$materialization")
            .orElseThrow();
    List<String> names = table.table().columns().stream().map(Column::name).toList();
    List<String> values = new ArrayList<>();
    table
        .read(warehouse)
        .forEachRemaining(
            row -> {
              if (row.get(0).equals("copy." + copy)) {
                Stream.of(columns)
                    .forEach(column -> values.add(String.valueOf(row.get(names.indexOf(column)))));
              }
            });
    return values;
  }

  @Override
  public void close() throws IOException {
    for (Targets targets : opened) {
      targets.close();
    }
    catalog.close();
    warehouse.close();
  }

  private final class Wrapped implements Materializer {
    private final Materializer real;

    Wrapped(Materializer real) {
      this.real = real;
    }

    @Override
    public String name() {
      return real.name();
    }

    @Override
    public Set<Materializer.Feature> features() {
      return real.features();
    }

    @Override
    public Target open(Copy copy) throws IOException {
      return wrap.apply(real.open(copy));
    }
  }
}
