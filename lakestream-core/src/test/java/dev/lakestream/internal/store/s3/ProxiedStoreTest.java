package dev.lakestream.internal.store.s3;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.LakestreamException.Kind;
import dev.lakestream.testing.servers.FaultyHttpProxy.Request;
import dev.lakestream.testing.servers.FaultyS3Proxy;
import dev.lakestream.testing.servers.S3Server;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** Opens stores through a faulty proxy. Their pauses are added up, not slept. */
abstract class ProxiedStoreTest {
  static S3Server server;

  final AtomicLong pausedMillis = new AtomicLong();
  FaultyS3Proxy proxy;
  String warehouseUri;

  @BeforeAll
  static void findServer() {
    server = S3Server.shared();
  }

  @BeforeEach
  void startProxy() throws IOException {
    proxy = new FaultyS3Proxy(server);
    warehouseUri = server.newWarehouse();
  }

  @AfterEach
  void stopProxy() throws IOException {
    proxy.close();
  }

  /** With more options, given as key, value, key, value. */
  S3ObjectStore open(String... more) {
    Map<String, String> options = proxy.options();
    for (int i = 0; i < more.length; i += 2) {
      options.put(more[i], more[i + 1]);
    }
    return S3ObjectStore.open(warehouseUri, options, pausedMillis::addAndGet);
  }

  /** Answers SlowDown to everything until the store has paused that long. */
  void slowDownFor(int seconds) {
    long end = pausedMillis.get() + seconds * 1000L;
    proxy.slowDownWhen(request -> pausedMillis.get() < end);
  }

  List<Request> requests(String method) {
    return proxy.requests().stream().filter(request -> request.method().equals(method)).toList();
  }

  static void assertFails(Kind kind, String text, Runnable call) {
    assertThatExceptionOfType(LakestreamException.class)
        .isThrownBy(call::run)
        .withMessageContaining(text)
        .withMessageNotContaining("hush")
        .extracting(LakestreamException::kind)
        .isEqualTo(kind);
  }

  static byte[] random(int size) {
    byte[] content = new byte[size];
    new Random(size).nextBytes(content);
    return content;
  }
}
