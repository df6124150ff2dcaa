package dev.lakestream.internal.catalog;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of a {@link StreamSpec} that can change after creation. */
public record StreamSettings(
    Map<String, String> options, @Nullable String comment, Map<String, String> attributes) {

  public StreamSettings withOptions(Map<String, String> newOptions) {
    return new StreamSettings(newOptions, comment, attributes);
  }
}
