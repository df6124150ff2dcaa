package dev.lakestream.testing.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Stands between a client and a plain-HTTP server, and misbehaves on demand. It works on sockets
 * because signatures cover the Host header, which HTTP clients will not pass on.
 */
public class FaultyHttpProxy implements AutoCloseable {
  /** A request's line and its headers, whose names are in lower case. */
  public record Request(String method, String target, Map<String, String> headers) {}

  /** An answer in place of the server's. Each of its headers ends in CRLF. */
  public record Reply(int status, String headers, String body) {
    public Reply(int status, String body) {
      this(status, "", body);
    }

    public static Reply error(int status, String code) {
      return new Reply(status, "<Error><Code>" + code + "</Code></Error>");
    }
  }

  private static final String END_OF_HEAD = "\r\n\r\n";

  private final URI server;
  private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private final AtomicInteger bodies = new AtomicInteger();
  private final AtomicInteger cuts = new AtomicInteger();
  private volatile Function<Request, Reply> replies = request -> null;
  private volatile Predicate<Request> losesReply = request -> false;
  private volatile int cutEvery;
  private volatile boolean dropsBodies;

  public FaultyHttpProxy(URI server) throws IOException {
    this.server = server;
    threads.execute(this::accept);
  }

  public String endpoint() {
    return "http://" + TestServers.LOOPBACK + ":" + listener.getLocalPort();
  }

  /** Answers each request for which the function gives a reply, and passes on those with null. */
  public void intercept(Function<Request, Reply> replies) {
    this.replies = replies;
  }

  /** Passes on each such request, and hangs up in place of the server's answer. */
  public void loseRepliesWhen(Predicate<Request> condition) {
    losesReply = condition;
  }

  /** Hangs up after the headers of every successful GET. */
  public void dropBodies() {
    dropsBodies = true;
  }

  /** Hangs up halfway through every n-th body of a successful GET. Zero stops that. */
  public void cutEvery(int n) {
    bodies.set(0);
    cutEvery = n;
  }

  public int cuts() {
    return cuts.get();
  }

  public List<Request> requests() {
    return List.copyOf(requests);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket client : clients) {
      client.close();
    }
    threads.shutdownNow();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        clients.add(client);
        threads.execute(() -> serve(client));
      }
    } catch (IOException expected) {
      // The proxy was closed.
    }
  }

  private void serve(Socket client) {
    try (client) {
      client.setTcpNoDelay(true);
      InputStream in = new BufferedInputStream(client.getInputStream());
      boolean whole;
      do {
        whole = exchange(in, client.getOutputStream());
      } while (whole);
    } catch (IOException expected) {
      // The client hung up.
    } finally {
      clients.remove(client);
    }
  }

  /** Returns false if it cut the response. */
  private boolean exchange(InputStream in, OutputStream out) throws IOException {
    String head = readThrough(END_OF_HEAD, in);
    Request request = parse(head);
    byte[] body = readBody(head, in);
    requests.add(request);
    Reply reply = replies.apply(request);
    if (reply != null) {
      String text = request.method().equals("HEAD") ? "" : reply.body();
      String headers = reply.headers() + "Content-Length: " + text.length() + END_OF_HEAD;
      out.write(("HTTP/1.1 " + reply.status() + " X\r\n" + headers + text).getBytes(ISO_8859_1));
      return true;
    }
    try (Socket upstream = new Socket(InetAddress.getAllByName(server.getHost())[0], port())) {
      upstream.setTcpNoDelay(true);
      upstream.getOutputStream().write(head.getBytes(ISO_8859_1));
      upstream.getOutputStream().write(body);
      InputStream response = new BufferedInputStream(upstream.getInputStream());
      String responseHead = readThrough(END_OF_HEAD, response);
      byte[] content =
          request.method().equals("HEAD") ? new byte[0] : readBody(responseHead, response);
      boolean isRead = request.method().equals("GET") && responseHead.startsWith("HTTP/1.1 2");
      if (losesReply.test(request)) {
        return false;
      }
      if (isRead && dropsBodies) {
        out.write(responseHead.getBytes(ISO_8859_1));
        return false;
      }
      int every = cutEvery;
      boolean cut =
          isRead && content.length > 1 && every > 0 && bodies.incrementAndGet() % every == 0;
      if (cut) {
        cuts.incrementAndGet();
      }
      out.write(responseHead.getBytes(ISO_8859_1));
      out.write(content, 0, cut ? content.length / 2 : content.length);
      return !cut;
    }
  }

  private int port() {
    return server.getPort() < 0 ? 80 : server.getPort();
  }

  private static String readThrough(String end, InputStream in) throws IOException {
    StringBuilder text = new StringBuilder();
    while (text.indexOf(end, text.length() - end.length()) < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      text.append((char) next);
    }
    return text.toString();
  }

  /** Only XML, JSON and random bytes come in chunks, none of which looks like the last chunk. */
  private static byte[] readBody(String head, InputStream in) throws IOException {
    Map<String, String> headers = headers(head);
    return headers.containsKey("transfer-encoding")
        ? readThrough("\r\n0" + END_OF_HEAD, in).getBytes(ISO_8859_1)
        : in.readNBytes(Integer.parseInt(headers.getOrDefault("content-length", "0")));
  }

  private static Request parse(String head) {
    String[] line = head.split(" ", 3);
    return new Request(line[0], line[1], headers(head));
  }

  private static Map<String, String> headers(String head) {
    return head.strip()
        .lines()
        .skip(1)
        .map(header -> header.split(":", 2))
        .collect(
            Collectors.toMap(
                header -> header[0].toLowerCase(Locale.ROOT),
                header -> header[1].strip(),
                (first, second) -> first + "," + second));
  }
}
