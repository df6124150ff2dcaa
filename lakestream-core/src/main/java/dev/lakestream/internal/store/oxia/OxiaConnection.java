package dev.lakestream.internal.store.oxia;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Futures;
import io.oxia.client.api.AsyncOxiaClient;
import io.oxia.client.api.OxiaClientBuilder;
import io.oxia.client.api.SharedResources;
import io.oxia.client.api.options.GetOption;
import io.oxia.client.auth.TokenAuthentication;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Oxia's client and its threads, with every wait bounded. The client sends a batch as soon as no
 * other call is queued, so a lone blocking call never lingers.
 */
final class OxiaConnection {
  private static final Logger LOG = LoggerFactory.getLogger(OxiaConnection.class);
  // A first call also loads gRPC, which takes seconds on a busy machine.
  private static final Duration LEAST_OPEN_LIMIT = Duration.ofSeconds(10);

  private final OxiaOptions options;
  private final ServerProbe server;
  // Owned here, since a client that fails to start gives no way to stop threads of its own.
  private final SharedResources threads;
  private final AsyncOxiaClient client;
  private volatile boolean closed;

  OxiaConnection(OxiaOptions options) {
    this.options = options;
    JdkTimer.start();
    Duration limit = Collections.max(List.of(LEAST_OPEN_LIMIT, options.requestTimeout));
    server = ServerProbe.run(options, limit);
    SharedResources.Builder transport =
        SharedResources.builder().numWorkerThreads(2).enableTls(options.tls);
    if (options.token().isPresent()) {
      transport.authentication(new TokenAuthentication(() -> options.token().orElseThrow()));
    }
    threads = transport.build();
    try {
      client =
          OxiaClientBuilder.create(options.server)
              .namespace(options.namespace)
              .requestTimeout(options.requestTimeout)
              // The default of 30 s would leave reads failing long after a leader is back.
              .connectionBackoff(Duration.ofMillis(100), Duration.ofSeconds(2))
              .sharedResources(threads)
              .asyncClient()
              .get(limit.toMillis(), MILLISECONDS);
      // A floor without a partition key asks every shard.
      client
          .get("0", Set.of(GetOption.ComparisonFloor, GetOption.ExcludeValue))
          .get(limit.toMillis(), MILLISECONDS);
    } catch (InterruptedException e) {
      threads.close();
      throw Futures.interrupted(e);
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      threads.close();
      throw UNAVAILABLE.error(
          e,
          "Cannot open %s, given in option '%s': it answers, but not all of its shards' leaders do. Check that this machine reaches %s.",
          options,
          options.optionName,
          server.leaders());
    }
  }

  boolean hasSequenceUpdates() {
    return server.hasSequenceUpdates();
  }

  /**
   * Makes a request and waits for its answer.
   *
   * @param action and {@code path} finish the sentence "Cannot"
   */
  <T> T call(String action, String path, Function<AsyncOxiaClient, CompletableFuture<T>> request) {
    if (closed) {
      throw UNAVAILABLE.error("Cannot %s %s in %s: the store is closed.", action, path, options);
    }
    CompletableFuture<T> answer = request.apply(client);
    try {
      return answer.get(options.requestTimeout.toMillis(), MILLISECONDS);
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    } catch (ExecutionException e) {
      throw failure(action, path, e.getCause() == null ? e : e.getCause());
    } catch (TimeoutException e) {
      throw failure(action, path, e);
    }
  }

  private LakestreamException failure(String action, String path, Throwable cause) {
    String reason =
        cause instanceof TimeoutException
            ? "no answer in %s ms (option '%s')"
                .formatted(options.requestTimeout.toMillis(), OxiaOptions.REQUEST_TIMEOUT)
            : cause.toString();
    return UNAVAILABLE.error(
        cause,
        "Cannot %s %s in %s: %s. Check the cluster, then try again.",
        action,
        path,
        options,
        reason);
  }

  /**
   * Stops every thread, also while the server is away.
   *
   * @param hasSessions if so, they are left to expire: the client's own close would try to end them
   *     for ever, and cannot be interrupted
   */
  void close(boolean hasSessions) {
    closed = true;
    try (threads) {
      if (!hasSessions) {
        client.close();
      }
    } catch (Exception e) {
      LOG.warn("Cannot close the client of {} cleanly", options, e);
    }
  }
}
