package dev.lakestream.testing.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Carries TCP between clients and a test server. All calls to a standalone Oxia pass through it,
 * because that names the address that was dialled as the leader of each shard.
 */
public final class FaultyProxy implements AutoCloseable {
  private final URI target;
  private final ServerSocket listener = new ServerSocket(0, 500, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicLong replyBytes = new AtomicLong();
  private final AtomicLong replies = new AtomicLong();
  private final AtomicLong lostReplies = new AtomicLong();
  private volatile boolean down;
  private volatile int cutEvery;

  public FaultyProxy(String serverAddress) throws IOException {
    target = URI.create(serverAddress);
    threads.execute(this::accept);
  }

  /** The server's address, with this proxy's host and port. */
  public String address() {
    return target.getScheme() + "://127.0.0.1:" + listener.getLocalPort() + target.getPath();
  }

  public long replyBytes() {
    return replyBytes.get();
  }

  /** How many replies, or pieces of one, it has kept from the clients. */
  public long lostReplies() {
    return lostReplies.get();
  }

  /** On the connections that are open now, requests still arrive but nothing comes back. */
  public void dropReplies() {
    links.forEach(link -> link.mute = true);
  }

  /** Hangs up in place of every n-th reply, or piece of one. Zero stops that. */
  public void cutAtEveryNthReply(int n) {
    cutEvery = n;
  }

  public void cutConnections() {
    links.forEach(Link::cut);
  }

  /** While it is down, it cuts every connection at once. */
  public void setDown(boolean down) {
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
        new Link(listener.accept()).open();
      }
    } catch (IOException closed) {
      cutConnections();
    }
  }

  private final class Link {
    final Socket client;
    final Socket server = new Socket();
    volatile boolean mute;

    Link(Socket client) {
      this.client = client;
    }

    void open() {
      links.add(this);
      if (down) {
        cut();
        return;
      }
      threads.execute(
          () -> {
            try {
              server.connect(new InetSocketAddress(target.getHost(), target.getPort()));
              client.setTcpNoDelay(true);
              server.setTcpNoDelay(true);
              threads.execute(() -> carry(server, client));
              carry(client, server);
            } catch (IOException serverIsGone) {
              cut();
            }
          });
    }

    void carry(Socket from, Socket to) {
      byte[] buffer = new byte[16_384];
      try {
        for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
          if (from == client || passesReply(count)) {
            to.getOutputStream().write(buffer, 0, count);
          }
        }
      } catch (IOException expected) {
        // The link was cut, here or at either end.
      } finally {
        cut();
      }
    }

    boolean passesReply(int bytes) {
      replyBytes.addAndGet(bytes);
      int every = cutEvery;
      boolean cuts = every > 0 && replies.incrementAndGet() % every == 0;
      if (cuts) {
        cut();
      }
      boolean isLost = cuts || mute;
      lostReplies.addAndGet(isLost ? 1 : 0);
      return !isLost;
    }

    void cut() {
      links.remove(this);
      try (server) {
        client.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
