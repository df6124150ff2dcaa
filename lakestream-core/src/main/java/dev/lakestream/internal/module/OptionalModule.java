package dev.lakestream.internal.module;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.util.Locale;

/**
 * The jars that only some users need. Bundles lack even the modules' interfaces, so {@link
 * #require} comes before any class that names one is used.
 */
public enum OptionalModule {
  GCS,
  AZURE,
  BOOKKEEPER;

  /**
   * Fails unless the module's jar is here. {@code use} is what needs it, to follow "Cannot use".
   */
  public void require(String use) {
    String artifact = "lakestream-" + name().toLowerCase(Locale.ROOT);
    if (OptionalModule.class.getClassLoader().getResource(providerFile()) == null) {
      throw INVALID.error(
          "Cannot use %s: its module is missing. Add %s-VERSION-bundle.jar, of this release, to Flink's lib folder on every machine or to Spark's --jars; in a Maven project, depend on dev.lakestream:%s.",
          use, artifact, artifact);
    }
  }

  /** The class that a module's jar has under a name of this form, with no arguments to make it. */
  String providerName() {
    return "dev.lakestream." + name().toLowerCase(Locale.ROOT) + ".internal.Provider";
  }

  private String providerFile() {
    return providerName().replace('.', '/') + ".class";
  }
}
