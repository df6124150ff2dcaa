package dev.lakestream.bench.driver;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lakestream.bench.driver.Network.Request;
import dev.lakestream.testing.servers.TestServers;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Counts and delays the requests to a plain-HTTP S3 server. Each waits once, on its connection's
 * own thread, and then its bytes flow at full speed. It passes sockets on, since the signatures
 * cover the Host header.
 */
final class S3Proxy implements AutoCloseable {
  private static final String END_OF_HEAD = "\r\n\r\n";
  private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: *(\\d+)");
  private static final int BUFFER_BYTES = 256 << 10;

  private final URI server;
  private final Network network;
  private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  S3Proxy(URI server, Network network) throws IOException {
    if (!server.getScheme().equals("http")) {
      throw new IOException("This case needs an S3 server on plain HTTP, not " + server);
    }
    this.server = server;
    this.network = network;
    threads.execute(this::accept);
  }

  String address() {
    return TestServers.LOOPBACK + ":" + listener.getLocalPort();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> serve(client));
      }
    } catch (IOException expected) {
      // The proxy was closed.
    }
  }

  private void serve(Socket client) {
    try (client;
        Socket upstream =
            new Socket(
                InetAddress.getAllByName(server.getHost())[0],
                server.getPort() < 0 ? 80 : server.getPort())) {
      client.setTcpNoDelay(true);
      upstream.setTcpNoDelay(true);
      threads.execute(() -> passResponses(upstream, client));
      InputStream in = new BufferedInputStream(client.getInputStream());
      OutputStream out = upstream.getOutputStream();
      byte[] buffer = new byte[BUFFER_BYTES];
      while (true) {
        String head = readHead(in);
        network.count(kindOf(head.substring(0, head.indexOf('\r'))), 1);
        Thread.sleep(network.delay.toMillis());
        out.write(head.getBytes(ISO_8859_1));
        // S3 takes no body without a length.
        Matcher length = LENGTH.matcher(head);
        copy(in, out, length.find() ? Long.parseLong(length.group(1)) : 0, buffer);
      }
    } catch (IOException | InterruptedException expected) {
      // One side hung up.
    }
  }

  private static void passResponses(Socket upstream, Socket client) {
    try (client) {
      copy(
          upstream.getInputStream(),
          client.getOutputStream(),
          Long.MAX_VALUE,
          new byte[BUFFER_BYTES]);
    } catch (IOException expected) {
      // One side hung up.
    }
  }

  private static Request kindOf(String line) {
    return switch (line.substring(0, line.indexOf(' '))) {
      case "GET", "HEAD" -> line.contains("list-type=") ? Request.LISTS : Request.GETS;
      case "DELETE" -> Request.DELETES;
      default -> line.contains("?delete") ? Request.DELETES : Request.PUTS;
    };
  }

  private static String readHead(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf(END_OF_HEAD, head.length() - END_OF_HEAD.length()) < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      head.append((char) next);
    }
    return head.toString();
  }

  private static void copy(InputStream in, OutputStream out, long bytes, byte[] buffer)
      throws IOException {
    for (long left = bytes; left > 0; ) {
      int read = in.read(buffer, 0, (int) Math.min(left, buffer.length));
      if (read < 0) {
        throw new EOFException();
      }
      out.write(buffer, 0, read);
      left -= read;
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
