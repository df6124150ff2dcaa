package dev.lakestream.e2e.faults;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.api.StreamId;
import dev.lakestream.e2e.Command;
import dev.lakestream.e2e.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Has Python compare streams and their tables with what was generated. PyIceberg and delta-rs read
 * the tables. Only the stream's own records come through code of ours.
 */
final class Checker {
  private static final Path SCRIPTS = Command.PROJECT.resolve("e2e-tests/suite/src/test/python");

  private final Path folder;
  private final List<Map<String, Object>> plan = new ArrayList<>();

  /**
   * A stream that should hold the ids below {@code count}.
   *
   * @param copyOf null, or an earlier stream whose partitions this one's must equal
   * @param liveDump null, or what a reader saw while it was written
   */
  record Expected(StreamId stream, long count, boolean keyed, StreamId copyOf, Path liveDump) {}

  Checker(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
  }

  /** Reads the stream now. */
  void add(Lake lake, Expected expected) throws IOException {
    StreamId stream = expected.stream;
    Map<String, String> dumps = new LinkedHashMap<>();
    dumps.put("stream", Dump.ofAll(lake, stream, folder.resolve(stream + ".tsv")).toString());
    if (expected.liveDump != null) {
      dumps.put("live reader", expected.liveDump.toString());
    }
    Map<String, Object> entry = new HashMap<>();
    entry.put("name", stream.toString());
    entry.put("count", expected.count);
    entry.put("keyed", expected.keyed);
    entry.put("partitions", Lake.PARTITIONS);
    entry.put("copyOf", expected.copyOf == null ? "" : expected.copyOf.toString());
    entry.put("dumps", dumps);
    entry.put("icebergCatalog", lake.pyIcebergOptions());
    entry.put("deltaTable", lake.deltaTable(stream));
    entry.put("deltaOptions", lake.deltaOptions());
    entry.put("deltaFile", folder.resolve(stream + ".arrow").toString());
    plan.add(entry);
  }

  /** Its output has a line for each view of each stream. */
  Command.Outcome check() throws IOException, InterruptedException {
    Path file = folder.resolve("plan.json");
    new ObjectMapper().writeValue(file.toFile(), plan);
    python("deltalake", "export_delta.py", file).succeeded();
    return python("pyiceberg", "check_records.py", file);
  }

  private Command.Outcome python(String environment, String script, Path planFile)
      throws IOException, InterruptedException {
    String python = Programs.require(environment).resolve("bin/python").toString();
    List<String> command = List.of(python, SCRIPTS.resolve(script).toString(), "" + planFile);
    Map<String, String> variables = Map.of("AWS_EC2_METADATA_DISABLED", "true");
    return new Command(folder, variables, command, folder.resolve(environment)).await();
  }
}
