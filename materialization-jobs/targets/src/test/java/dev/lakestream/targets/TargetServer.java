package dev.lakestream.targets;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.testing.servers.TestServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A ClickHouse or OpenSearch on loopback. There is one of each in a JVM, which stops with it. */
public record TargetServer(int port, int nativePort) {
  public static final String PASSWORD = "test-s3cret";
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Map<String, TargetServer> STARTED = new HashMap<>();

  /** Debian's server, whose user {@code default} has the {@link #PASSWORD}. */
  public static TargetServer clickHouse() {
    return shared(
        "clickhouse",
        (server, data) -> {
          String config =
              """
              <yandex><listen_host>127.0.0.1</listen_host><http_port>%d</http_port><tcp_port>%d</tcp_port>
              <path>%s/</path><mark_cache_size>10000000</mark_cache_size><users_config>config.xml</users_config>
              <logger><console>1</console><level>warning</level></logger>
              <profiles><default/></profiles><quotas><default/></quotas>
              <users><default><password>%s</password><networks><ip>127.0.0.1</ip></networks>
              <profile>default</profile><quota>default</quota></default></users></yandex>"""
                  .formatted(server.port, server.nativePort, data, PASSWORD);
          return List.of(
              home("clickhouse") + "/bin/clickhouse-server",
              "--config-file=" + Files.writeString(data.resolve("config.xml"), config));
        });
  }

  /** A current ClickHouse engine, behind as much of its HTTP interface as the target uses. */
  public static TargetServer chdb() {
    Path script =
        Path.of(
            System.getProperty("project.root"),
            "materialization-jobs/targets/src/test/python/chdb_server.py");
    return shared(
        "chdb",
        (server, data) ->
            List.of(
                home("chdb") + "/bin/python",
                script.toString(),
                "" + server.port,
                data.toString()));
  }

  public static TargetServer openSearch() {
    return shared(
        "opensearch",
        (server, data) -> {
          // It refuses to run as root, and another user may not be able to read where it is
          // installed.
          String start =
              """
              cp -r "$1" "$2/home" && cd "$2/home" && shift 2 || exit 1
              as=(); if [ "$(id -u)" = 0 ]; then chmod a+rx ../.. && chown -R 65534 .. && as=(setpriv --reuid=65534 --regid=65534 --clear-groups); fi
              mkdir -p -m 777 ../tmp logs; OPENSEARCH_TMPDIR=$PWD/../tmp exec "${as[@]}" bin/opensearch "$@"
              """;
          return List.of(
              "bash",
              "-c",
              start,
              "start",
              home("opensearch").toString(),
              data.toString(),
              "-Ediscovery.type=single-node",
              "-Enetwork.host=127.0.0.1",
              "-Ehttp.port=" + server.port,
              "-Etransport.port=" + server.nativePort,
              "-Ecluster.routing.allocation.disk.threshold_enabled=false",
              "-Ehttp.max_content_length=1mb");
        });
  }

  private interface Starter {
    List<String> command(TargetServer server, Path data) throws IOException;
  }

  private static synchronized TargetServer shared(String name, Starter starter) {
    if (!Files.isDirectory(home(name))) {
      throw TestServers.unavailable(name, "Run .ci/install-servers " + name + ".");
    } else if (!STARTED.containsKey(name)) {
      List<Integer> ports = TestServers.freePorts(2);
      TargetServer server = new TargetServer(ports.get(0), ports.get(1));
      TestServers.start(
          data -> {
            try {
              return starter.command(server, data);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          },
          Map.of(
              "OPENSEARCH_JAVA_HOME",
              System.getProperty("java.home"),
              "OPENSEARCH_JAVA_OPTS",
              "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1 -XX:-AlwaysPreTouch"),
          () ->
              server.send("GET", name.equals("opensearch") ? "/_cluster/health" : "/", "") != null);
      STARTED.put(name, server);
    }
    return STARTED.get(name);
  }

  public static Path home(String name) {
    return TestServers.installFolder().resolve(name);
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  /** The lines of a --copies file that reach it. */
  public List<String> connection(String name) {
    return Stream.of("url=" + url(), "user=default", "password=" + PASSWORD)
        .map(line -> "connection." + name + "." + line)
        .toList();
  }

  /** Returns the body of an answer that must be a success. */
  public String send(String method, String path, String body)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url() + path))
            .header("Content-Type", "application/json")
            .header(
                "Authorization",
                "Basic "
                    + Base64.getEncoder().encodeToString(("default:" + PASSWORD).getBytes(UTF_8)))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    HttpResponse<String> answer = CLIENT.send(request, HttpResponse.BodyHandlers.ofString(UTF_8));
    if (answer.statusCode() / 100 != 2) {
      throw new IOException(
          method + " " + path + " " + body + " gave " + answer.statusCode() + ": " + answer.body());
    }
    return answer.body();
  }
}
