package dev.lakestream.testing.servers.oxia;

import static dev.lakestream.testing.servers.TestServers.LOOPBACK;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.InsecureServerCredentials;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerCredentials;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/**
 * One node with any number of namespaces of four shards each, in memory. It has no replication, so
 * it never changes leader or answers stale.
 */
public final class OxiaStandIn implements AutoCloseable {
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private final StandInService service;
  private final Server server;
  private volatile String token;
  private volatile String leader;
  private volatile boolean hasSequenceUpdates = true;

  public OxiaStandIn(KeyOrder order) {
    this(order, InsecureServerCredentials.create());
  }

  public OxiaStandIn(KeyOrder order, ServerCredentials transport) {
    service = new StandInService(order);
    try {
      server =
          NettyServerBuilder.forAddress(
                  new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), transport)
              .permitKeepAliveTime(5, TimeUnit.SECONDS)
              .permitKeepAliveWithoutCalls(true)
              .addService(service)
              .intercept(new Gate())
              .build()
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The address of a new, empty namespace. */
  public String newNamespace() {
    return "oxia://" + LOOPBACK + ":" + server.getPort() + "/" + service.addNamespace();
  }

  /** Refuses every new call that does not bear this token. */
  public void requireToken(String token) {
    this.token = token;
  }

  /** Names this host and port as the leader of every shard. */
  public void advertise(String leader) {
    this.leader = leader;
  }

  /** Answers as the releases from before sequence updates do. */
  public void dropSequenceUpdates() {
    hasSequenceUpdates = false;
  }

  @Override
  public void close() {
    server.shutdownNow();
  }

  private final class Gate implements ServerInterceptor {
    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
        ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
      if (token != null && !("Bearer " + token).equals(headers.get(AUTHORIZATION))) {
        return refuse(call, Status.UNAUTHENTICATED.withDescription("malformed token"));
      }
      if (!hasSequenceUpdates
          && call.getMethodDescriptor().getFullMethodName().endsWith("/GetSequenceUpdates")) {
        return refuse(call, Status.UNIMPLEMENTED);
      }
      String authority = leader == null ? call.getAuthority() : leader;
      return Contexts.interceptCall(
          Context.current().withValue(StandInService.AUTHORITY, authority), call, headers, next);
    }

    private <Q> ServerCall.Listener<Q> refuse(ServerCall<Q, ?> call, Status status) {
      call.close(status, new Metadata());
      return new ServerCall.Listener<>() {};
    }
  }
}
