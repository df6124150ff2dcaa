package dev.lakestream.internal.registry;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static dev.lakestream.testing.Failures.assertFails;
import static dev.lakestream.testing.StubRegistry.framed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import org.junit.jupiter.api.Test;

class RegistryOutageTest extends RegistryTest {
  private static final String WIDE = "{'name':'id','type':'long'}";

  @Test
  void compactionAndReadersFailAsUnavailableAndThenGoOnWithNoDeadLetter() {
    int old = registry.registerAvro(SUBJECT, ID);
    StreamDescriptor stream = create();
    write(stream, framed(old, 2), framed(registry.registerAvro(SUBJECT, WIDE), 4));

    for (int status : new int[] {500, 503, 429, 401, 403, 404, 307}) {
      registry.failWith(status);
      assertFails(UNAVAILABLE, () -> compact(stream), "HTTP " + status);
      assertFails(UNAVAILABLE, () -> read(stream), "HTTP " + status);
    }
    registry.failWith(200);
    assertFails(UNAVAILABLE, () -> compact(stream), "other than a registry's JSON");
    registry.recover();
    registry.deletePermanently(SUBJECT);
    assertFails(UNAVAILABLE, () -> compact(stream), "no longer has subject 's-value'");
    registry.registerAvro(SUBJECT, WIDE);
    compact(stream);

    assertThat(warehouse.tableColumn("s", "id")).containsExactly(1L, 2L);
    assertThat(warehouse.tableColumn("s_dlt", "reason")).isEmpty();
  }

  @Test
  void aQueryFindsNewColumnsButNoLoadOrListingNeedsTheRegistry() {
    registry.registerAvro(SUBJECT, ID);
    StreamDescriptor stream = create();
    registry.registerAvro(SUBJECT, WIDE);
    registry.failWith(503);
    int before = registry.requestCount();

    assertThat(warehouse.sound().streams().listAll()).containsExactly(stored(stream));
    assertThat(registry.requestCount()).isEqualTo(before);
    assertThat(load(stream)).isEqualTo(warehouse.sound().streams().load(stream.id()));
    assertThat(registry.requestCount()).isEqualTo(before + 1);

    registry.recover();
    assertThat(columns(load(stream))).isEqualTo("id BIGINT NOT NULL");
  }
}
