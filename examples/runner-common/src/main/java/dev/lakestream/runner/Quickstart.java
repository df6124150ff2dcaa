package dev.lakestream.runner;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.warehouse.Warehouse;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the quickstart's Flink and Spark halves agree on. Each run has a new stream, so it never
 * changes one that is there: {@code quickstart.events}, then {@code quickstart.events_2}, and so
 * on.
 */
public final class Quickstart {
  /** What the first script writes, and the job then compacts. */
  public static final long COMPACTED_EVENTS = 10_000;

  /** What both scripts write. */
  public static final long ALL_EVENTS = 10_500;

  private static final StreamId FIRST_STREAM = new StreamId("quickstart", "events");
  private static final Pattern RUN = Pattern.compile("events(?:_([1-9][0-9]{0,8}))?");

  private Quickstart() {}

  public static StreamId nextStream(Warehouse warehouse) {
    return stream(lastRun(warehouse) + 1);
  }

  public static StreamId lastStream(Warehouse warehouse) {
    return stream(lastRun(warehouse));
  }

  /** One of the quickstart's scripts, set to work on that stream. */
  public static Script script(String name, Dialect dialect, StreamId stream) {
    return Script.read(sqlFolder().resolve("quickstart").resolve(name), dialect)
        .replacing(FIRST_STREAM.toString(), stream.toString());
  }

  public static Path sqlFolder() {
    return Path.of(System.getProperty("lakestream.home", ""), "examples", "sql");
  }

  /** Shows the text at once, since the next step takes a while. */
  public static void say(Writer out, String text) throws IOException {
    out.write(text + "\n");
    out.flush();
  }

  private static int lastRun(Warehouse warehouse) {
    if (!warehouse.namespaces().exists(FIRST_STREAM.namespace())) {
      return 0;
    }
    return warehouse.streams().list(FIRST_STREAM.namespace()).stream()
        .map(stream -> RUN.matcher(stream.id().name()))
        .filter(Matcher::matches)
        .mapToInt(name -> name.group(1) == null ? 1 : Integer.parseInt(name.group(1)))
        .max()
        .orElse(0);
  }

  private static StreamId stream(int run) {
    return run == 1 ? FIRST_STREAM : StreamId.parse(FIRST_STREAM + "_" + run);
  }
}
