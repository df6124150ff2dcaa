package dev.lakestream.e2e;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;

/** The jars that users drop into a cluster. */
public enum Bundle {
  FLINK("flink-connector-lakestream"),
  SPARK("spark-connector-lakestream"),
  JOB("materialization-jobs");

  private final String module;

  Bundle(String module) {
    this.module = module;
  }

  /** Skips the test in a build that makes no bundles, where any that exist are old. */
  public Path jar() {
    return jar(module, module);
  }

  /** The bundle of an optional module, such as gcs. It skips the test likewise. */
  static Path ofModule(String name) {
    return jar("lakestream-core/" + name, "lakestream-" + name);
  }

  private static Path jar(String folder, String artifact) {
    assumeTrue("package".equals(System.getProperty("bundle.phase")), "Add -Dbundles to -Dquick.");
    String name = artifact + "-" + System.getProperty("project.version") + "-bundle.jar";
    return Command.PROJECT.resolve(folder).resolve("target").resolve(name);
  }
}
