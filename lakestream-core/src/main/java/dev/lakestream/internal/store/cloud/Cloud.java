package dev.lakestream.internal.store.cloud;

import dev.lakestream.internal.module.OptionalModule;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The clouds whose object stores are in optional modules. */
public enum Cloud {
  GCS(OptionalModule.GCS, "gcs.", "gs://bucket/prefix", "gs", GcsOptions::new),
  AZURE(
      OptionalModule.AZURE,
      "adls.",
      "abfss://container@account.dfs.core.windows.net/prefix",
      "abfss?|wasbs?",
      AzureOptions::new);

  public static final List<String> KEY_PREFIXES =
      Arrays.stream(values()).map(Cloud::keyPrefix).toList();

  private final OptionalModule module;
  private final String keyPrefix;
  private final String example;
  private final String schemes;

  @SuppressWarnings("ImmutableEnumChecker") // A constructor has no state.
  private final Function<Map<String, String>, CloudOptions> parser;

  Cloud(
      OptionalModule module,
      String keyPrefix,
      String example,
      String schemes,
      Function<Map<String, String>, CloudOptions> parser) {
    this.module = module;
    this.keyPrefix = keyPrefix;
    this.example = example;
    this.schemes = schemes;
    this.parser = parser;
  }

  /** The cloud whose scheme the address has. */
  public static Optional<Cloud> of(String address) {
    return Arrays.stream(values()).filter(cloud -> cloud.has(address)).findFirst();
  }

  public boolean has(String address) {
    return address.matches("(?is)(" + schemes + "):.*");
  }

  public String keyPrefix() {
    return keyPrefix;
  }

  /** What its addresses look like. */
  public String example() {
    return example;
  }

  /**
   * Refuses bad options, and those that none of the addresses would use. It needs no module, does
   * no I/O and shows no secret.
   */
  public void check(List<CloudAddress> addresses, Map<String, String> options) {
    options(options).checkUsedBy(addresses);
  }

  CloudOptions options(Map<String, String> options) {
    return parser.apply(options);
  }

  OptionalModule module() {
    return module;
  }
}
