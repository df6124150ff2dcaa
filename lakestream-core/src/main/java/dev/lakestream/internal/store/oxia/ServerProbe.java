package dev.lakestream.internal.store.oxia;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Futures;
import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import io.grpc.stub.MetadataUtils;
import io.oxia.client.grpc.OxiaStatusCode;
import io.oxia.client.grpc.OxiaStatusException;
import io.oxia.proto.GetSequenceUpdatesRequest;
import io.oxia.proto.OxiaClientGrpc;
import io.oxia.proto.OxiaClientGrpc.OxiaClientBlockingStub;
import io.oxia.proto.ShardAssignment;
import io.oxia.proto.ShardAssignmentsRequest;
import java.time.Duration;
import java.util.List;

/**
 * What a server says to a first, direct call. Oxia's client would retry a refused connection or
 * token for ever and never tell why.
 *
 * @param leaders the addresses that the cluster gives out for the namespace's shards
 */
record ServerProbe(List<String> leaders, boolean hasSequenceUpdates) {
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
  private static final long NO_SHARD = -1;

  static ServerProbe run(OxiaOptions options, Duration limit) {
    Metadata headers = new Metadata();
    options.token().ifPresent(token -> headers.put(AUTHORIZATION, "Bearer " + token));
    ManagedChannel channel = channel(options);
    try {
      OxiaClientBlockingStub stub =
          OxiaClientGrpc.newBlockingStub(channel)
              .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers))
              .withDeadlineAfter(limit.toMillis(), MILLISECONDS);
      return new ServerProbe(leaders(stub, options.namespace), hasSequenceUpdates(stub));
    } catch (StatusRuntimeException e) {
      throw refusal(options, e);
    } finally {
      channel.shutdownNow();
    }
  }

  private static ManagedChannel channel(OxiaOptions options) {
    ChannelCredentials credentials =
        options.tls ? TlsChannelCredentials.create() : InsecureChannelCredentials.create();
    try {
      return Grpc.newChannelBuilder(options.server, credentials).directExecutor().build();
    } catch (IllegalArgumentException e) {
      throw INVALID.error(
          e, "Cannot use %s for option '%s': %s.", options, options.optionName, e.getMessage());
    }
  }

  private static List<String> leaders(OxiaClientBlockingStub stub, String namespace) {
    var answers = stub.getShardAssignments(new ShardAssignmentsRequest().setNamespace(namespace));
    if (!answers.hasNext()) {
      throw Status.UNAVAILABLE.withDescription("it named no shards").asRuntimeException();
    }
    return answers.next().getNamespaces(namespace).getAssignmentsList().stream()
        .map(ShardAssignment::getLeader)
        .distinct()
        .toList();
  }

  /** A server that has the call refuses a shard that does not exist for another reason. */
  private static boolean hasSequenceUpdates(OxiaClientBlockingStub stub) {
    try {
      return stub.getSequenceUpdates(new GetSequenceUpdatesRequest().setShard(NO_SHARD)).hasNext();
    } catch (StatusRuntimeException e) {
      return e.getStatus().getCode() != Status.Code.UNIMPLEMENTED;
    }
  }

  private static LakestreamException refusal(OxiaOptions options, StatusRuntimeException e) {
    if (e.getCause() instanceof InterruptedException interrupt) {
      return Futures.interrupted(interrupt);
    }
    String reason = e.getMessage() + (e.getCause() == null ? "" : ": " + e.getCause().getMessage());
    // A wrong address looks like an outage, and a restarting job must outlast an outage.
    LakestreamException.Kind kind = UNAVAILABLE;
    String fix;
    if (OxiaStatusException.from(e).getStatusCode() == OxiaStatusCode.NAMESPACE_NOT_FOUND) {
      kind = INVALID;
      fix = "Correct the namespace, or add it to the cluster's configuration";
    } else if (e.getStatus().getCode() == Status.Code.UNAUTHENTICATED) {
      kind = INVALID;
      fix =
          "Give a token that it accepts in option '%s' or '%s'"
              .formatted(OxiaOptions.TOKEN, OxiaOptions.TOKEN_FILE);
    } else if (options.tls) {
      fix =
          "Check the host and port, that the server uses TLS as option '%s' says, and that the JVM's trust store (javax.net.ssl.trustStore) holds its CA"
              .formatted(OxiaOptions.TLS);
    } else {
      fix =
          "Check the host and port, and set option '%s' to true if the server uses TLS"
              .formatted(OxiaOptions.TLS);
    }
    return kind.error(
        e,
        "Cannot open %s, given in option '%s': %s. %s.",
        options,
        options.optionName,
        reason,
        fix);
  }
}
