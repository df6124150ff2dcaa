package dev.lakestream.azure.internal;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.policy.HttpPipelineSyncPolicy;
import java.util.concurrent.atomic.LongAdder;

/** Sees each attempt at a request, and counts all but the first. */
final class RetryCounter extends HttpPipelineSyncPolicy {
  private static final String SENT = "lakestream-sent";

  private final LongAdder count = new LongAdder();

  @Override
  protected void beforeSendingRequest(HttpPipelineCallContext call) {
    // Only the SDK sends If-Match, when it resumes a body.
    if (call.getData(SENT).isPresent()
        || call.getHttpRequest().getHeaders().get(HttpHeaderName.IF_MATCH) != null) {
      count.increment();
    }
    call.setData(SENT, true);
  }

  long count() {
    return count.sum();
  }
}
