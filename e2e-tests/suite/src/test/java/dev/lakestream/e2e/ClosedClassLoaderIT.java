package dev.lakestream.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.testing.servers.OxiaServer;
import dev.lakestream.testing.servers.S3Server;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Flink may close a job's class loader before the job has closed its warehouse. */
class ClosedClassLoaderIT {
  @Test
  void aWarehouseClosesWithTheClassesThatItHas() throws Exception {
    URL[] bundle = {Bundle.FLINK.jar().toUri().toURL()};
    Map<String, String> options = new HashMap<>(S3Server.shared().options());
    options.put("warehouse", S3Server.shared().newWarehouse());
    try (OxiaServer oxia = OxiaServer.start();
        JobLoader loader = new JobLoader(bundle)) {
      options.put("metadata", oxia.address());
      // Set up from here, so that the job only reads, and loads as little as a job can.
      try (StreamCatalog first = Lakestream.open(options)) {
        first.createNamespace("shop", Map.of());
      }
      AutoCloseable catalog = loader.openAndUseCatalog(options);
      assertThat(threadsOf(loader)).isNotEmpty();

      loader.closed = true;
      catalog.close();

      Eventually.passes(
          () -> assertThat(threadsOf(loader)).as("lacking %s", loader.missed).isEmpty());
    }
  }

  private static Stream<Thread> threadsOf(ClassLoader loader) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getContextClassLoader() == loader);
  }

  /** Takes all that is ours from the bundle, and the engine's libraries from the test. */
  private static final class JobLoader extends URLClassLoader {
    final List<String> missed = new CopyOnWriteArrayList<>();
    volatile boolean closed;

    JobLoader(URL[] bundle) {
      super(bundle, getPlatformClassLoader());
    }

    AutoCloseable openAndUseCatalog(Map<String, String> options) throws Exception {
      Thread thread = Thread.currentThread();
      ClassLoader before = thread.getContextClassLoader();
      thread.setContextClassLoader(this);
      try {
        Object catalog =
            loadClass("dev.lakestream.Lakestream")
                .getMethod("open", Map.class)
                .invoke(null, options);
        loadClass("dev.lakestream.api.StreamCatalog").getMethod("listNamespaces").invoke(catalog);
        return (AutoCloseable) catalog;
      } finally {
        thread.setContextClassLoader(before);
      }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      if (name.startsWith("org.slf4j.")) {
        return ClosedClassLoaderIT.class.getClassLoader().loadClass(name);
      }
      if (closed) {
        missed.add(name);
        throw new ClassNotFoundException(name);
      }
      return super.findClass(name);
    }
  }
}
