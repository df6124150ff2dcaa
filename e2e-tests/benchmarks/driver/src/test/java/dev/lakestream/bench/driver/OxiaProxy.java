package dev.lakestream.bench.driver;

import dev.lakestream.bench.driver.Network.Request;
import dev.lakestream.testing.servers.TestServers;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Grpc;
import io.grpc.HandlerRegistry;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.oxia.proto.ReadRequest;
import io.oxia.proto.WriteRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Counts and delays the requests to a standalone Oxia. Any number may wait at once, and each keeps
 * its place in its stream. It passes on gRPC messages, since a delay of the socket would also hold
 * back flow control, and so limit the bandwidth.
 */
final class OxiaProxy implements AutoCloseable {
  private static final MethodDescriptor.Marshaller<byte[]> BYTES =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] message) {
          return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream message) {
          try {
            return message.readAllBytes();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      };

  private final Network network;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Server server;
  private final ManagedChannel upstream;

  OxiaProxy(String oxia, Network network) throws IOException {
    this.network = network;
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .permitKeepAliveTime(1, TimeUnit.SECONDS)
            .permitKeepAliveWithoutCalls(true)
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .directExecutor()
            .fallbackHandlerRegistry(new AnyMethod())
            .build()
            .start();
    // A standalone Oxia names the address that was dialled as each shard's leader.
    upstream =
        Grpc.newChannelBuilder(oxia, InsecureChannelCredentials.create())
            .overrideAuthority(address())
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .directExecutor()
            .build();
  }

  String address() {
    return TestServers.LOOPBACK + ":" + server.getPort();
  }

  private void count(String method, byte[] message) {
    switch (method) {
      case "Write", "WriteStream" -> {
        WriteRequest batch = new WriteRequest();
        batch.parseFrom(message);
        network.count(
            Request.METADATA_WRITES,
            batch.getPutsCount() + batch.getDeletesCount() + batch.getDeleteRangesCount());
      }
      case "Read" -> {
        ReadRequest batch = new ReadRequest();
        batch.parseFrom(message);
        network.count(Request.METADATA_READS, batch.getGetsCount());
      }
      case "List", "RangeScan" -> network.count(Request.METADATA_SCANS, 1);
      default -> network.count(Request.METADATA_OTHERS, 1);
    }
  }

  private void later(Runnable step) {
    var unused = timer.schedule(step, network.delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public void close() {
    server.shutdownNow();
    upstream.shutdownNow();
    timer.shutdownNow();
  }

  private final class AnyMethod extends HandlerRegistry {
    @Override
    public ServerMethodDefinition<?, ?> lookupMethod(String name, String authority) {
      MethodDescriptor<byte[], byte[]> method =
          MethodDescriptor.newBuilder(BYTES, BYTES)
              .setFullMethodName(name)
              .setType(MethodDescriptor.MethodType.UNKNOWN)
              .build();
      return ServerMethodDefinition.create(method, Relay::new);
    }
  }

  /** One call. Its gRPC context carries a cancellation on to the server. */
  private final class Relay extends ServerCall.Listener<byte[]> {
    private final ServerCall<byte[], byte[]> client;
    private final ClientCall<byte[], byte[]> oxia;
    private boolean clientIsBehind;

    Relay(ServerCall<byte[], byte[]> client, Metadata headers) {
      this.client = client;
      oxia = upstream.newCall(client.getMethodDescriptor(), CallOptions.DEFAULT);
      oxia.start(new Replies(), headers);
      oxia.request(1);
      client.request(Integer.MAX_VALUE);
    }

    @Override
    public void onMessage(byte[] message) {
      count(client.getMethodDescriptor().getBareMethodName(), message);
      later(() -> oxia.sendMessage(message));
    }

    @Override
    public void onHalfClose() {
      later(oxia::halfClose);
    }

    @Override
    public synchronized void onReady() {
      if (clientIsBehind) {
        clientIsBehind = false;
        oxia.request(1);
      }
    }

    /** Takes replies no faster than the client, which cancels a scan when it has enough. */
    private synchronized void takeNextReply() {
      clientIsBehind = true;
      if (client.isReady()) {
        onReady();
      }
    }

    private final class Replies extends ClientCall.Listener<byte[]> {
      @Override
      public void onHeaders(Metadata headers) {
        client.sendHeaders(headers);
      }

      @Override
      public void onMessage(byte[] message) {
        client.sendMessage(message);
        takeNextReply();
      }

      @Override
      public void onClose(Status status, Metadata trailers) {
        client.close(status, trailers);
      }
    }
  }
}
