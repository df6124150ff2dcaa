package dev.lakestream.testing.servers;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** A faulty proxy in front of an S3 server. */
public final class FaultyS3Proxy extends FaultyHttpProxy {
  private final S3Server server;

  public FaultyS3Proxy(S3Server server) throws IOException {
    super(server.endpoint());
    this.server = server;
  }

  /** The server's options, with this proxy as the endpoint. The map may be changed. */
  public Map<String, String> options() {
    Map<String, String> options = new HashMap<>(server.options());
    options.put("s3.endpoint", endpoint());
    return options;
  }

  public void slowDownWhen(Predicate<Request> condition) {
    intercept(request -> condition.test(request) ? Reply.error(503, "SlowDown") : null);
  }
}
