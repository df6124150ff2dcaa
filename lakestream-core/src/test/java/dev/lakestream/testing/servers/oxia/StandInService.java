package dev.lakestream.testing.servers.oxia;

import io.grpc.Context;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.oxia.proto.CloseSessionRequest;
import io.oxia.proto.CloseSessionResponse;
import io.oxia.proto.CreateSessionRequest;
import io.oxia.proto.CreateSessionResponse;
import io.oxia.proto.GetSequenceUpdatesRequest;
import io.oxia.proto.GetSequenceUpdatesResponse;
import io.oxia.proto.KeepAliveResponse;
import io.oxia.proto.OxiaClientGrpc;
import io.oxia.proto.RangeScanRequest;
import io.oxia.proto.RangeScanResponse;
import io.oxia.proto.ReadRequest;
import io.oxia.proto.ReadResponse;
import io.oxia.proto.SessionHeartbeat;
import io.oxia.proto.ShardAssignments;
import io.oxia.proto.ShardAssignmentsRequest;
import io.oxia.proto.ShardKeyRouter;
import io.oxia.proto.WriteRequest;
import io.oxia.proto.WriteResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The calls of Oxia's client protocol that Lakestream makes. */
final class StandInService extends OxiaClientGrpc.OxiaClientImplBase {
  /** The address that the client dialled, which a standalone Oxia names as each shard's leader. */
  static final Context.Key<String> AUTHORITY = Context.key("authority");

  private static final int SHARDS = 4;
  private static final long HASHES_PER_SHARD = (1L << 32) / SHARDS;

  private final KeyOrder order;
  private final Map<String, Integer> firstShards = new ConcurrentHashMap<>();
  private final List<Shard> shards = new CopyOnWriteArrayList<>();

  StandInService(KeyOrder order) {
    this.order = order;
  }

  synchronized String addNamespace() {
    String name = firstShards.isEmpty() ? "default" : "namespace-" + firstShards.size();
    firstShards.put(name, shards.size());
    for (int i = 0; i < SHARDS; i++) {
      shards.add(new Shard(order));
    }
    return name;
  }

  @Override
  public void getShardAssignments(
      ShardAssignmentsRequest request, StreamObserver<ShardAssignments> replies) {
    Integer first = firstShards.get(request.getNamespace());
    if (first == null) {
      replies.onError(Status.NOT_FOUND.withDescription("oxia: namespace not found").asException());
      return;
    }
    ShardAssignments assignments = new ShardAssignments();
    var namespace =
        assignments.putNamespaces(request.getNamespace()).setShardKeyRouter(ShardKeyRouter.XXHASH3);
    for (int i = 0; i < SHARDS; i++) {
      namespace
          .addAssignment()
          .setShard(first + (long) i)
          .setLeader(AUTHORITY.get())
          .setInt32HashRange()
          .setMinHashInclusive((int) (i * HASHES_PER_SHARD))
          .setMaxHashInclusive((int) ((i + 1) * HASHES_PER_SHARD - 1));
    }
    replies.onNext(assignments);
  }

  @Override
  public StreamObserver<WriteRequest> writeStream(StreamObserver<WriteResponse> replies) {
    // With a handler, a reply to a cancelled call is dropped instead of thrown.
    ((ServerCallStreamObserver<?>) replies).setOnCancelHandler(() -> {});
    return new StreamObserver<>() {
      @Override
      public void onNext(WriteRequest batch) {
        replies.onNext(shard(batch.getShard()).write(batch));
      }

      @Override
      public void onError(Throwable brokenByClient) {}

      @Override
      public void onCompleted() {
        replies.onCompleted();
      }
    };
  }

  @Override
  public void read(ReadRequest request, StreamObserver<ReadResponse> replies) {
    ReadResponse response = new ReadResponse();
    request.getGetsList().forEach(get -> shard(request.getShard()).get(get, response.addGet()));
    reply(replies, response);
  }

  /** Sends only as fast as the client takes, so that a cancelled scan stops. */
  @Override
  public void rangeScan(RangeScanRequest request, StreamObserver<RangeScanResponse> replies) {
    var call = (ServerCallStreamObserver<RangeScanResponse>) replies;
    call.setOnCancelHandler(() -> {});
    call.setOnReadyHandler(
        new Runnable() {
          private String from = request.getStartInclusive();
          private boolean isFirst = true;
          private boolean done;

          @Override
          public void run() {
            while (!done && call.isReady() && !call.isCancelled()) {
              var batch = shard(request.getShard()).scan(from, isFirst, request.getEndExclusive());
              isFirst = false;
              done = batch.getRecordsCount() == 0;
              if (done) {
                call.onCompleted();
              } else {
                from = batch.getRecordAt(batch.getRecordsCount() - 1).getKey();
                call.onNext(batch);
              }
            }
          }
        });
  }

  @Override
  public void getSequenceUpdates(
      GetSequenceUpdatesRequest request, StreamObserver<GetSequenceUpdatesResponse> replies) {
    if (request.getShard() < 0) {
      replies.onError(Status.ABORTED.withDescription("node is not leader").asException());
      return;
    }
    var call = (ServerCallStreamObserver<GetSequenceUpdatesResponse>) replies;
    call.setOnCancelHandler(
        shard(request.getShard())
            .listen(
                request.getKey(),
                key -> call.onNext(new GetSequenceUpdatesResponse().setHighestSequenceKey(key))));
  }

  @Override
  public void createSession(
      CreateSessionRequest request, StreamObserver<CreateSessionResponse> replies) {
    long session = shard(request.getShard()).openSession(request.getSessionTimeoutMs());
    reply(replies, new CreateSessionResponse().setSessionId(session));
  }

  @Override
  public void keepAlive(SessionHeartbeat request, StreamObserver<KeepAliveResponse> replies) {
    if (shard(request.getShard()).keepAlive(request.getSessionId())) {
      reply(replies, new KeepAliveResponse());
    } else {
      replies.onError(Status.NOT_FOUND.withDescription("oxia: session not found").asException());
    }
  }

  @Override
  public void closeSession(
      CloseSessionRequest request, StreamObserver<CloseSessionResponse> replies) {
    shard(request.getShard()).closeSession(request.getSessionId());
    reply(replies, new CloseSessionResponse());
  }

  private Shard shard(long id) {
    return shards.get(Math.toIntExact(id));
  }

  private static <T> void reply(StreamObserver<T> replies, T response) {
    replies.onNext(response);
    replies.onCompleted();
  }
}
