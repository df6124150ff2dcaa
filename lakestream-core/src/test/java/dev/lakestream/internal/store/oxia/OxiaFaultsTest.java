package dev.lakestream.internal.store.oxia;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.KEY;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.LOG;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.VALUE;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.assertFails;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.await;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.open;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.scanLog;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.MetadataStore.Entry;
import dev.lakestream.testing.servers.FaultyProxy;
import dev.lakestream.testing.servers.OxiaServer;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import io.oxia.proto.OxiaClientGrpc;
import io.oxia.proto.ShardAssignmentsRequest;
import io.oxia.proto.Status;
import io.oxia.proto.WriteRequest;
import io.oxia.proto.WriteResponse;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What Oxia does not promise, and so what the protocols must put up with. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OxiaFaultsTest {
  private final OxiaServer server = OxiaServer.start();
  private final FaultyProxy proxy;
  private final MetadataStore direct = open(server.address());
  private MetadataStore proxied;

  OxiaFaultsTest() throws IOException {
    proxy = new FaultyProxy(server.address());
    proxied = open(proxy.address());
  }

  @AfterEach
  void close() throws IOException {
    try (server;
        proxy;
        direct) {
      proxied.close();
    }
  }

  @Test
  void anAppendWhoseReplyIsLostLandsTwice() throws Exception {
    Entry answer =
        losingTheReply(
            () -> proxied.append(LOG, VALUE, 5, 50), () -> !scanLog(direct, 1).isEmpty());
    List<Entry> stored = scanLog(direct, 10);
    assertThat(stored).hasSize(2).allSatisfy(copy -> assertThat(copy.value()).isEqualTo(VALUE));
    assertThat(answer.key()).isEqualTo(stored.get(1).key());
  }

  @Test
  void aConditionalPutWhoseReplyIsLostConflictsWithItself() throws Exception {
    long version = direct.put(KEY, new byte[0]).version();
    assertThat(
            losingTheReply(
                () -> proxied.putIf(KEY, VALUE, version),
                () -> direct.get(KEY).orElseThrow().version() != version))
        .isEmpty();
    assertThat(direct.get(KEY).orElseThrow().value()).isEqualTo(VALUE);
  }

  @Test
  void aConditionalDeleteWhoseReplyIsLostSaysThatItDeletedNothing() throws Exception {
    long version = direct.put(KEY, VALUE).version();
    assertThat(
            losingTheReply(() -> proxied.deleteIf(KEY, version), () -> direct.get(KEY).isEmpty()))
        .isFalse();
  }

  @Test
  void aSequencePutTakesNoCondition() throws Exception {
    // The client refuses such a put by itself, so this asks the server.
    URI uri = URI.create(server.address());
    String namespace = uri.getPath().substring(1);
    ManagedChannel channel =
        Grpc.newChannelBuilder(uri.getAuthority(), InsecureChannelCredentials.create()).build();
    try {
      long shard =
          OxiaClientGrpc.newBlockingStub(channel)
              .getShardAssignments(new ShardAssignmentsRequest().setNamespace(namespace))
              .next()
              .getNamespaces(namespace)
              .getAssignmentAt(0)
              .getShard();
      WriteRequest batch = new WriteRequest().setShard(shard);
      for (int i = 0; i < 2; i++) {
        batch.addPut().setKey("log").setPartitionKey("7").setValue(VALUE).addSequenceKeyDelta(1);
      }
      batch.getPutAt(0).setExpectedVersionId(MetadataStore.ABSENT);
      assertThat(send(channel, namespace, batch).getPutsList())
          .extracting(put -> put.getStatus())
          .containsExactly(Status.UNEXPECTED_VERSION_ID, Status.OK);
    } finally {
      channel.shutdownNow();
    }
  }

  @Test
  void failsDuringAnOutageAndRecoversWithItsWatches() throws Exception {
    reopenWithShortTimeout();
    AtomicInteger hints = new AtomicInteger();
    assertThat(proxied.watch(LOG, hints::incrementAndGet)).isPresent();
    proxy.setDown(true);
    // A call that is sent before the client sees the cut fails at once, not by its timeout.
    assertFails(UNAVAILABLE, () -> proxied.get(KEY), KEY.path(), proxy.address());
    for (Runnable call :
        List.<Runnable>of(
            () -> proxied.get(KEY),
            () -> proxied.children(KEY.path()),
            () -> proxied.putIf(KEY, VALUE, MetadataStore.ABSENT))) {
      assertFails(UNAVAILABLE, call, KEY.path(), proxy.address(), "oxia.request-timeout");
    }
    direct.append(LOG, VALUE, 1, 1);
    proxy.setDown(false);
    await("it writes again", () -> succeeds(() -> proxied.put(KEY, VALUE)));
    await("it reads again", () -> succeeds(() -> proxied.get(KEY)));
    await("the watch tells of the append that it missed", () -> hints.get() > 0);
  }

  @Test
  void closesDuringAnOutageAndItsEphemeralRecordsExpire() throws Exception {
    reopenWithShortTimeout();
    direct.putEphemeral(LOG, VALUE);
    await("it holds the record", () -> succeeds(() -> proxied.putEphemeral(KEY, VALUE)));
    proxy.setDown(true);
    proxied.close();
    await("its session expires", () -> direct.get(KEY).isEmpty());
    assertThat(direct.get(LOG)).as("the older record of a client that lives").isPresent();
  }

  @Test
  void aWaitEndsWhenItsThreadIsInterrupted() {
    proxy.dropReplies();
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> proxied.children("/streams"))
        .hasFieldOrPropertyWithValue("kind", UNAVAILABLE)
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  private void reopenWithShortTimeout() {
    proxied.close();
    proxied = open(proxy.address(), "oxia.request-timeout", "500 ms");
  }

  /** Breaks the connection once the write has landed, before its reply gets through. */
  private <T> T losingTheReply(Supplier<T> write, BooleanSupplier landed) throws Exception {
    proxy.dropReplies();
    CompletableFuture<T> answer = CompletableFuture.supplyAsync(write);
    await("the write lands", landed);
    proxy.cutConnections();
    return answer.get();
  }

  private static boolean succeeds(Runnable call) {
    try {
      call.run();
      return true;
    } catch (LakestreamException e) {
      assertThat(e.kind()).isEqualTo(UNAVAILABLE);
      return false;
    }
  }

  private static WriteResponse send(ManagedChannel channel, String namespace, WriteRequest batch) {
    Metadata headers = new Metadata();
    headers.put(Metadata.Key.of("namespace", Metadata.ASCII_STRING_MARSHALLER), namespace);
    headers.put(
        Metadata.Key.of("shard-id", Metadata.ASCII_STRING_MARSHALLER),
        Long.toString(batch.getShard()));
    CompletableFuture<WriteResponse> answer = new CompletableFuture<>();
    OxiaClientGrpc.newStub(channel)
        .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers))
        .writeStream(
            new StreamObserver<>() {
              @Override
              public void onNext(WriteResponse response) {
                answer.complete(response);
              }

              @Override
              public void onError(Throwable failure) {
                answer.completeExceptionally(failure);
              }

              @Override
              public void onCompleted() {
                answer.cancel(false);
              }
            })
        .onNext(batch);
    return answer.join();
  }
}
