package dev.lakestream.programs;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * How a test steers an engine's program, through files in a folder. Rows are plain Java values,
 * with a list for a ROW or an ARRAY and microseconds for a TIME.
 */
public record Exchange(Path folder) {
  public static final List<String> STREAMS = List.of("made_in_flink", "made_in_spark");

  interface Engine {
    void create(String stream, String columns) throws Exception;

    void write(String stream, List<?> rows) throws Exception;

    /** Each row ends with its partition. */
    List<?> read(String stream) throws Exception;
  }

  void run(String name, Engine engine) throws Exception {
    engine.create("made_in_" + name, (String) take(name + "-columns"));
    give(name + "-created", true);
    for (String stream : STREAMS) {
      engine.write(stream, (List<?>) take(name + "-rows-" + stream));
    }
    give(name + "-written", true);
    for (String stage : List.of("wal", "parquet")) {
      take(stage);
      for (String stream : STREAMS) {
        give(name + "-" + stage + "-" + stream, engine.read(stream));
      }
    }
  }

  public void give(String name, Object value) throws IOException {
    Path draft = folder.resolve(name + ".draft");
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(draft))) {
      out.writeObject(value);
    }
    Files.move(draft, folder.resolve(name));
  }

  public Object take(String name) throws Exception {
    while (!Files.exists(folder.resolve(name))) {
      Thread.sleep(50);
    }
    try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(folder.resolve(name)))) {
      return in.readObject();
    }
  }
}
