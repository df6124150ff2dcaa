package dev.lakestream.internal.store.oxia;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.MetadataStore.Entry;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** What the tests of the Oxia store share. */
final class OxiaFixtures {
  static final Key KEY = Key.of("/streams/orders");
  static final Key LOG = new Key("00000000000000000007", "7");
  static final byte[] VALUE = {1};

  /** Part of every token that the tests use. */
  static final String SECRET = "s3cr3t";

  private OxiaFixtures() {}

  /** Takes options as key, value, key, value. */
  static MetadataStore open(String address, String... options) {
    Map<String, String> map = new HashMap<>();
    for (int i = 0; i < options.length; i += 2) {
      map.put(options[i], options[i + 1]);
    }
    return OxiaMetadataStore.open("metadata", address, map);
  }

  static List<Entry> scanLog(MetadataStore store, int limit) {
    return store.scan(LOG, new Key(LOG.path() + "-9", LOG.partitionKey()), limit);
  }

  /** Also checks that no secret shows anywhere in the stack trace. */
  static void assertFails(LakestreamException.Kind kind, Runnable action, String... messageParts) {
    assertThatThrownBy(action::run)
        .hasFieldOrPropertyWithValue("kind", kind)
        .hasMessageContainingAll(messageParts)
        .satisfies(
            failure -> {
              StringWriter trace = new StringWriter();
              failure.printStackTrace(new PrintWriter(trace));
              assertThat(trace.toString()).doesNotContain(SECRET);
            });
  }

  static void await(String what, BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left until " + what).isPositive();
      Thread.sleep(10);
    }
  }
}
