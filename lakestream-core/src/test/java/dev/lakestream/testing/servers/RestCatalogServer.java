package dev.lakestream.testing.servers;

import dev.lakestream.internal.iceberg.ObjectStoreFileIo;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.local.LocalObjectStore;
import dev.lakestream.internal.store.s3.S3ObjectStore;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.sqlite.JDBC;

/**
 * Iceberg's own REST servlet on loopback, over a JDBC catalog. It needs iceberg-core's tests jar
 * and jetty-ee10-servlet on the class path.
 */
public final class RestCatalogServer implements AutoCloseable {
  /** Makes Jetty drop the connection. */
  private static final int ABORT = -1;

  private final ObjectStore objects;
  private final Path database = Files.createTempFile("rest-catalog", ".db");
  private final Server jetty =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  private final JdbcCatalog catalog;
  private final AtomicBoolean loseReply = new AtomicBoolean();
  private volatile String token;

  private RestCatalogServer(ObjectStore objects) throws Exception {
    this.objects = objects;
    catalog = new JdbcCatalog(unused -> new ObjectStoreFileIo(objects), null, true);
    catalog.initialize(
        "rest",
        Map.of(
            "uri",
            JDBC.PREFIX + database,
            "warehouse",
            objects.uri(""),
            "clients",
            "1",
            "jdbc.schema-version",
            "V1"));
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");
    context.addFilter(this::filter, "/*", EnumSet.of(DispatcherType.REQUEST));
    jetty.setHandler(context);
    jetty.start();
  }

  /** Serves tables anywhere under a local folder. */
  public static RestCatalogServer start(Path folder) throws Exception {
    return new RestCatalogServer(new LocalObjectStore(folder));
  }

  /** Serves tables anywhere under an s3:// address. */
  public static RestCatalogServer start(String root, Map<String, String> s3Options)
      throws Exception {
    return new RestCatalogServer(S3ObjectStore.open(root, s3Options));
  }

  public String uri() {
    return "http://" + TestServers.LOOPBACK + ":" + jetty.getURI().getPort();
  }

  /** The warehouse options that choose this catalog. */
  public Map<String, String> options() {
    return Map.of("iceberg.type", "rest", "iceberg.uri", uri());
  }

  /** The catalog behind the servlet. */
  public Catalog catalog() {
    return catalog;
  }

  /** Refuses requests with any other bearer token, and quotes it as a careless server would. */
  public void requireToken(String token) {
    this.token = token;
  }

  /** Carries out the next commit to a table, then hangs up. */
  public void loseNextCommitReply() {
    loseReply.set(true);
  }

  public boolean isAboutToLoseReply() {
    return loseReply.get();
  }

  @Override
  public void close() throws Exception {
    try (objects;
        catalog) {
      jetty.stop();
    } finally {
      Files.deleteIfExists(database);
    }
  }

  private void filter(ServletRequest anyRequest, ServletResponse anyResponse, FilterChain servlet)
      throws IOException, ServletException {
    HttpServletRequest request = (HttpServletRequest) anyRequest;
    HttpServletResponse response = (HttpServletResponse) anyResponse;
    String authorization = request.getHeader("Authorization");
    boolean commit =
        request.getMethod().equals("POST") && request.getRequestURI().matches(".*/tables/[^/]+");
    if (token != null && !("Bearer " + token).equals(authorization)) {
      response.setStatus(401);
      response
          .getWriter()
          .printf(
              "{\"error\":{\"message\":\"Bad %s\",\"type\":\"X\",\"code\":401}}", authorization);
    } else if (commit && loseReply.getAndSet(false)) {
      servlet.doFilter(
          request,
          new HttpServletResponseWrapper(response) {
            @Override
            public PrintWriter getWriter() {
              return new PrintWriter(Writer.nullWriter());
            }
          });
      response.sendError(ABORT);
    } else {
      servlet.doFilter(request, response);
    }
  }
}
