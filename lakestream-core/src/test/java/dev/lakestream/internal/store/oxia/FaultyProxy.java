package dev.lakestream.internal.store.oxia;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Carries TCP between a client and a test server. All calls pass through it, because a standalone
 * Oxia names the address that was dialled as the leader of each shard.
 */
final class FaultyProxy implements AutoCloseable {
  private final URI target;
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicLong replyBytes = new AtomicLong();
  private volatile boolean down;

  FaultyProxy(String oxiaAddress) throws IOException {
    target = URI.create(oxiaAddress);
    threads.execute(this::accept);
  }

  String address() {
    return "oxia://127.0.0.1:" + listener.getLocalPort() + target.getPath();
  }

  long replyBytes() {
    return replyBytes.get();
  }

  /** On the connections that are open now, requests still arrive but nothing comes back. */
  void dropReplies() {
    links.forEach(link -> link.mute = true);
  }

  void cutConnections() {
    links.forEach(Link::cut);
  }

  /** While it is down, it cuts every connection at once. */
  void setDown(boolean down) {
    this.down = down;
    if (down) {
      cutConnections();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    setDown(true);
    threads.shutdown();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Link link =
            new Link(
                client,
                new Socket(InetAddress.getAllByName(target.getHost())[0], target.getPort()));
        links.add(link);
        if (down) {
          link.cut();
        } else {
          threads.execute(() -> link.carry(link.client, link.server));
          threads.execute(() -> link.carry(link.server, link.client));
        }
      }
    } catch (IOException closed) {
      cutConnections();
    }
  }

  private final class Link {
    final Socket client;
    final Socket server;
    volatile boolean mute;

    Link(Socket client, Socket server) throws IOException {
      this.client = client;
      this.server = server;
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
    }

    void carry(Socket from, Socket to) {
      byte[] buffer = new byte[16_384];
      try (from;
          to) {
        for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
          boolean isReply = from == server;
          replyBytes.addAndGet(isReply ? count : 0);
          if (!(isReply && mute)) {
            to.getOutputStream().write(buffer, 0, count);
          }
        }
      } catch (IOException cut) {
        links.remove(this);
      }
    }

    void cut() {
      try (server) {
        client.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
