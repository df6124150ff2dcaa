package dev.lakestream.targets.internal.clickhouse;

import dev.lakestream.materialize.spi.Copy;
import dev.lakestream.materialize.spi.Materializer;
import dev.lakestream.materialize.spi.Target;
import dev.lakestream.targets.internal.Endpoint;
import java.io.IOException;
import java.net.http.HttpClient;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Copies into ClickHouse tables, over HTTP. */
public final class ClickHouseMaterializer implements Materializer {
  private @Nullable HttpClient client;

  @Override
  public String name() {
    return "clickhouse";
  }

  @Override
  public Set<Materializer.Feature> features() {
    return EnumSet.complementOf(EnumSet.of(Materializer.Feature.FILES));
  }

  @Override
  public Target open(Copy copy) throws IOException {
    return new ClickHouseTarget(new Sql(new Endpoint(client(), copy)), copy);
  }

  private synchronized HttpClient client() {
    if (client == null) {
      client = Endpoint.newClient();
    }
    return client;
  }
}
