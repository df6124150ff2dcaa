package dev.lakestream.internal.warehouse;

import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The classes that remote clients may first need when they close.
 *
 * <p>Flink closes a job's class loader without waiting for the job's enumerators to close, and gRPC
 * stops its threads a second later still. A class that is missing then would leave them running.
 */
final class ClosingClasses {
  private static final Logger LOG = LoggerFactory.getLogger(ClosingClasses.class);

  /** How their names start. Shading relocates these too. */
  private static final List<String> PREFIXES =
      List.of(
          "com/github/benmanes/caffeine/cache/BoundedLocalCache",
          "com/github/benmanes/caffeine/cache/DisabledTicker",
          "com/google/protobuf/",
          "com/google/rpc/Status",
          "dev/lakestream/api/LakestreamException",
          "dev/lakestream/internal/store/",
          "io/grpc/internal/",
          "io/grpc/netty/shaded/io/grpc/netty/",
          "io/grpc/netty/shaded/io/netty/util/",
          "io/grpc/protobuf/StatusProto",
          "io/grpc/protobuf/lite/",
          "io/oxia/client/",
          "org/apache/hc/core5/io/",
          "software/amazon/awssdk/http/apache5/internal/conn/");

  private static boolean loaded;

  private ClosingClasses() {}

  /** Loads those that share our jar, as in a bundle, if its class loader is one that can close. */
  static synchronized void load() {
    URL self = ClosingClasses.class.getResource("ClosingClasses.class");
    if (loaded || !(ClosingClasses.class.getClassLoader() instanceof URLClassLoader loader)) {
      return;
    }
    loaded = true;
    try {
      if (self != null && self.openConnection() instanceof JarURLConnection connection) {
        connection.setUseCaches(false);
        try (JarFile jar = connection.getJarFile()) {
          jar.stream()
              .map(JarEntry::getName)
              .filter(
                  name -> name.endsWith(".class") && PREFIXES.stream().anyMatch(name::startsWith))
              .forEach(
                  name -> load(name.substring(0, name.lastIndexOf('.')).replace('/', '.'), loader));
        }
      }
    } catch (IOException e) {
      LOG.warn("Cannot list the classes beside {}. Threads may outlive this job.", self, e);
    }
  }

  private static void load(String name, ClassLoader loader) {
    try {
      Class.forName(name, false, loader);
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      LOG.debug("Class {} needs an optional library", name, e);
    }
  }
}
