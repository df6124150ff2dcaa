package dev.lakestream.azure.internal;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.core.util.Context;
import java.time.Duration;
import reactor.core.publisher.Mono;

/**
 * The SDK's adapter for the JDK's HTTP client, which spares us Netty, without two of its faults.
 */
final class MendedJdkClient implements HttpClient {
  /** One for all stores, since Java 17 cannot close it. */
  static final HttpClient SHARED = new MendedJdkClient();

  private final HttpClient jdk =
      new JdkHttpClientBuilder().connectionTimeout(Duration.ofSeconds(3)).build();

  private MendedJdkClient() {}

  @Override
  public Mono<HttpResponse> send(HttpRequest request) {
    return send(request, Context.NONE);
  }

  /**
   * Before it repeats a download, the SDK both closes and drains the refusal. The adapter's body
   * can be taken only once, so unless it is buffered no download is repeated.
   */
  @Override
  public Mono<HttpResponse> send(HttpRequest request, Context context) {
    return jdk.send(withUnlistedLength(request), context)
        .map(answer -> answer.getStatusCode() >= 400 ? answer.buffer() : answer);
  }

  @Override
  public HttpResponse sendSync(HttpRequest request, Context context) {
    return jdk.sendSync(withUnlistedLength(request), context);
  }

  /**
   * The adapter needs Content-Length to frame a body, yet logs a warning for each request that has
   * it among its headers.
   */
  private static HttpRequest withUnlistedLength(HttpRequest request) {
    HttpHeaders all = request.getHeaders();
    HttpHeaders listed =
        new HttpHeaders() {
          @Override
          public String getValue(HttpHeaderName name) {
            return all.getValue(name);
          }
        };
    listed.setAllHttpHeaders(all).remove(HttpHeaderName.CONTENT_LENGTH);
    return request.copy().setHeaders(listed);
  }
}
