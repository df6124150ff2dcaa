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
    assumeTrue("package".equals(System.getProperty("bundle.phase")), "Add -Dbundles to -Dquick.");
    String name = module + "-" + System.getProperty("project.version") + "-bundle.jar";
    return Command.PROJECT.resolve(module).resolve("target").resolve(name);
  }
}
