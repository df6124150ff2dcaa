package dev.lakestream.internal.warehouse;

import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The classes that remote clients first need when they close.
 *
 * <p>Flink closes a job's class loader without waiting for the job's enumerators to close, and gRPC
 * stops its threads a second later still. A class that is missing then would leave them running.
 */
final class ClosingClasses {
  private static final Logger LOG = LoggerFactory.getLogger(ClosingClasses.class);

  /** What {@code -Xlog:class+load} shows during a close. Shading relocates these names too. */
  private static final List<String> NAMES =
      List.of(
          "com.github.benmanes.caffeine.cache.BoundedLocalCache$EvictContext",
          "com.github.benmanes.caffeine.cache.DisabledTicker",
          "com.google.protobuf.Any",
          "com.google.rpc.Status",
          "com.google.rpc.Status$Builder",
          "dev.lakestream.internal.store.MetadataStore$Watch",
          "io.grpc.netty.shaded.io.netty.util.concurrent.GlobalEventExecutor$2",
          "io.grpc.netty.shaded.io.netty.util.concurrent.GlobalEventExecutor$3",
          "io.grpc.protobuf.StatusProto",
          "io.oxia.client.api.Notification$KeyCreated",
          "io.oxia.client.api.Notification$KeyDeleted",
          "io.oxia.client.api.Notification$KeyModified",
          "io.oxia.client.api.Notification$KeyRangeDelete",
          "io.oxia.client.batch.Batcher$CloseFactory",
          "io.oxia.client.grpc.OxiaStatusCode",
          "io.oxia.client.grpc.OxiaStatusException$1",
          "io.oxia.client.notify.ShardNotificationReceiver",
          "io.oxia.client.util.CompletableFutures",
          "software.amazon.awssdk.http.apache5.internal.conn.IdleConnectionReaper");

  private ClosingClasses() {}

  static void load() {
    for (String name : NAMES) {
      try {
        Class.forName(name);
      } catch (ClassNotFoundException e) {
        LOG.debug("This version of the library has no class {}", name);
      }
    }
  }
}
