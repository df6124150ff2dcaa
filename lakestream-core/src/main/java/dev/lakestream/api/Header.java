package dev.lakestream.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A record header. A record may repeat a header's key; order is kept. The value is not copied. */
@SuppressWarnings("ArrayRecordComponent")
public record Header(String key, byte @Nullable [] value) implements Serializable {
  /** Refuses a null key. */
  public Header {
    requireNonNull(key, "A header needs a key");
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Header that && key.equals(that.key) && Arrays.equals(value, that.value);
  }

  @Override
  public int hashCode() {
    return 31 * key.hashCode() + Arrays.hashCode(value);
  }

  @Override
  public String toString() {
    return key + "=" + (value == null ? null : new String(value, UTF_8));
  }
}
