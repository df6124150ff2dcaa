package dev.lakestream.bookkeeper.internal;

import dev.lakestream.module.internal.Bookies;
import dev.lakestream.module.internal.ModuleException;
import dev.lakestream.module.internal.ModuleException.Kind;
import java.io.IOException;
import org.apache.bookkeeper.client.api.BKException;
import org.apache.bookkeeper.client.api.BookKeeper;
import org.apache.bookkeeper.conf.ClientConfiguration;

/** Connects to BookKeeper. The core finds it by its name. */
public final class Provider implements Bookies.Connector {
  // A replica that hangs must not cost every read BookKeeper's default of two seconds.
  private static final int SPECULATIVE_READ_MILLIS = 100;

  @Override
  public Bookies connect(Bookies.Settings settings) {
    ClientConfiguration configuration = configure(settings);
    try {
      return new BookKeeperClient(BookKeeper.newBuilder(configuration).build(), settings);
    } catch (InterruptedException e) {
      throw Calls.interrupted(e);
    } catch (IOException | BKException | RuntimeException e) {
      throw new ModuleException(
          Kind.UNAVAILABLE,
          "Cannot connect to BookKeeper at %s: %s. Check option 'bookkeeper.uri', and that its ZooKeeper is up."
              .formatted(settings.uri(), Calls.rootCause(e)),
          e);
    }
  }

  private static ClientConfiguration configure(Bookies.Settings settings) {
    ClientConfiguration configuration = new ClientConfiguration();
    configuration.setMetadataServiceUri(settings.uri());
    configuration.setFirstSpeculativeReadTimeout(SPECULATIVE_READ_MILLIS);
    // It costs both ends less than the default protocol, which wraps each entry in Protobuf.
    configuration.setUseV2WireProtocol(true);
    if (settings.tls()) {
      configuration.setTLSProviderFactoryClass(JdkTls.class.getName());
    }
    // The cluster's metadata names a class by its usual package, which a bundle has moved.
    String moved = ClientConfiguration.class.getName();
    configuration.setAllowShadedLedgerManagerFactoryClass(true);
    configuration.setShadedLedgerManagerFactoryClassPrefix(
        moved.substring(0, moved.indexOf("org.")));
    return configuration;
  }
}
