package dev.lakestream.targets.internal.opensearch;

import dev.lakestream.materialize.spi.Copy;
import dev.lakestream.materialize.spi.Materializer;
import dev.lakestream.materialize.spi.Target;
import dev.lakestream.targets.internal.Endpoint;
import java.io.IOException;
import java.net.http.HttpClient;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Copies into OpenSearch indexes. A mapping can only grow, so columns are never dropped or renamed.
 */
public final class OpenSearchMaterializer implements Materializer {
  private @Nullable HttpClient client;

  @Override
  public String name() {
    return "opensearch";
  }

  @Override
  public Set<Materializer.Feature> features() {
    return Set.of(
        Materializer.Feature.KEYS,
        Materializer.Feature.ROW_RETENTION,
        Materializer.Feature.PROPERTIES);
  }

  @Override
  public Target open(Copy copy) throws IOException {
    return new OpenSearchTarget(new Index(new Endpoint(client(), copy), copy), copy);
  }

  private synchronized HttpClient client() {
    if (client == null) {
      client = Endpoint.newClient();
    }
    return client;
  }
}
