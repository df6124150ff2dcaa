package dev.lakestream.internal.store.cloud;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.ObjectStore.Upload;
import dev.lakestream.internal.store.ObjectStoreContract;
import dev.lakestream.testing.Failures;
import dev.lakestream.testing.servers.CloudServer;
import dev.lakestream.testing.servers.FaultyHttpProxy;
import dev.lakestream.testing.servers.FaultyHttpProxy.Reply;
import dev.lakestream.testing.servers.FaultyHttpProxy.Request;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a cloud's store must do besides, on its emulator behind a proxy that misbehaves. */
public abstract class CloudStoreContract extends ObjectStoreContract {
  protected static final int PART = 256 << 10;
  private static final int RETRIES = 3;

  protected final CloudServer server;
  protected final FaultyHttpProxy proxy;
  protected final String address;
  private final String prefix;
  private final String partSizeKey;

  protected CloudStoreContract(CloudServer server, String partSizeKey) throws IOException {
    this.server = server;
    this.proxy = new FaultyHttpProxy(URI.create(server.origin()));
    this.address = server.newWarehouse();
    this.prefix = Cloud.of(address).orElseThrow().keyPrefix();
    this.partSizeKey = partSizeKey;
  }

  /** Whether the request carries a part of a large object. */
  protected abstract boolean isPart(Request request);

  @Override
  protected final ObjectStore openEmptyStore() {
    return open(address, options());
  }

  @AfterEach
  protected final void closeProxy() throws IOException {
    proxy.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 500, 503})
  void repeatsEachKindOfRequest(int status) {
    AtomicInteger requests = new AtomicInteger();
    proxy.intercept(request -> requests.incrementAndGet() % 3 == 0 ? null : new Reply(status, ""));

    store.put("a/1", random(100));
    assertThat(store.putIfAbsent("a/b/2", random(50))).isTrue();
    assertThat(store.get("a/1")).isEqualTo(random(100));
    assertThat(store.get("a/1", 99, 1)).containsExactly(random(100)[99]);
    assertThat(store.findSize("a/1")).hasValue(100);
    assertThat(store.listFolders("a")).containsExactly("a/b");
    store.delete("a/1");
    assertThat(keys("a")).containsExactly("a/b/2");

    assertThat(store.retries()).isEqualTo(2L * (requests.get() / 3));
  }

  @Test
  void givesUpAfterTheRetriesThatAreSet() {
    int before = proxy.requests().size();
    proxy.intercept(request -> new Reply(503, ""));

    Failures.assertFails(
        UNAVAILABLE,
        () -> store.put("a", random(1)),
        address + "/a",
        "HTTP 503",
        prefix + "retry.num-retries");
    assertThat(proxy.requests()).hasSize(before + 1 + RETRIES);
  }

  @Test
  void waitsOutThrottlingWhenItOpens() {
    AtomicInteger requests = new AtomicInteger();
    proxy.intercept(request -> requests.incrementAndGet() > 4 ? null : new Reply(503, ""));

    try (ObjectStore late = open(address, options())) {
      assertThat(late.list("")).isEmpty();
    }
  }

  @Test
  void resumesABodyThatIsCut() {
    store.put("a", random(200_000));
    proxy.cutEvery(2);

    assertThat(store.get("a", 0, 2)).hasSize(2);
    assertThat(store.get("a")).isEqualTo(random(200_000));
    assertThat(store.get("a", 1, 199_999)).endsWith(random(200_000)[199_999]).hasSize(199_999);

    assertThat(proxy.cuts()).isEqualTo(2);
    assertThat(store.retries()).isPositive();
    assertThat(proxy.requests())
        .extracting(r -> r.headers().getOrDefault("x-ms-range", r.headers().get("range")))
        .anyMatch(range -> range != null && range.matches("bytes=\\d\\d+-.*"));
  }

  @Test
  void neverTakesAListingThatIsCutForAWholeOne() {
    store.put("a/1", random(1));
    store.put("a/2", random(1));
    proxy.cutEvery(2);

    assertThat(keys("a")).hasSize(2);
    assertThat(keys("a")).hasSize(2);
    assertThat(proxy.cuts()).isEqualTo(1);
  }

  @Test
  void givesUpOnABodyThatNeverComes() {
    store.put("a", random(100));
    Map<String, String> options = options();
    options.put(prefix + "retry.num-retries", "1");
    try (ObjectStore hasty = open(address, options)) {
      proxy.dropBodies();
      assertFails(UNAVAILABLE, address + "/a", () -> hasty.get("a"));
    }
  }

  @Test
  void knowsItsOwnObjectFromARivalsWhenTheReplyToACreateIsLost() {
    int before = proxy.requests().size();
    proxy.loseRepliesWhen(once(request -> true));
    assertThat(store.putIfAbsent("log/1", random(10))).isTrue();
    // The request, its repetition, which is refused, and the look at what is there.
    assertThat(proxy.requests()).hasSize(before + 3);

    proxy.loseRepliesWhen(once(request -> true));
    assertThat(store.putIfAbsent("log/1", random(20))).isFalse();
    assertThat(store.get("log/1")).isEqualTo(random(10));
  }

  @ParameterizedTest
  @ValueSource(ints = {PART, PART + 1, 3 * PART})
  void sendsInPartsOnlyWhatIsLargerThanOne(int size) {
    try (ObjectStore parted = openWithSmallParts()) {
      parted.put("a", random(size));
    }
    assertThat(store.get("a")).isEqualTo(random(size));
    assertThat(proxy.requests().stream().filter(this::isPart).count())
        .isEqualTo(size == PART ? 0 : (size + PART - 1) / PART);
  }

  @Test
  void leavesTheOldObjectWhenALargeUploadIsAbandoned() {
    store.put("a/old", random(10));
    try (ObjectStore parted = openWithSmallParts()) {
      for (String key : new String[] {"a/old", "a/new"}) {
        try (Upload upload = parted.create(key)) {
          upload.write(random(3 * PART), 0, 3 * PART);
        }
      }
    }
    assertThat(proxy.requests()).anyMatch(this::isPart);
    assertThat(keys("a")).containsExactly("a/old");
    assertThat(store.get("a/old")).isEqualTo(random(10));
    assertFails(NOT_FOUND, "a/new", () -> store.get("a/new"));
  }

  @Test
  void refusesToCommitAfterAPartHasFailed() {
    proxy.intercept(request -> isPart(request) ? new Reply(403, "") : null);
    try (ObjectStore parted = openWithSmallParts();
        Upload upload = parted.create("a")) {
      assertFails(INVALID, "/a", () -> upload.write(random(3 * PART), 0, 3 * PART));
      assertThatIllegalStateException().isThrownBy(upload::commit);
    }
    assertThat(store.findSize("a")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"größe 地震", "a%2Fb", "a+b=c;d", "<a>&amp;'\"", "${env:HOME}", "a:b@c*"})
  void takesOddNamesAsText(String name) {
    String key = name + "/" + name;
    store.put(key, random(5));

    assertThat(store.get(key)).isEqualTo(random(5));
    assertThat(keys(name)).containsExactly(key);
    assertThat(store.listFolders("")).containsExactly(name);
    store.delete(key);
    assertThat(keys("")).isEmpty();
  }

  @Test
  void refusesAKeyThatLeavesThePrefix() {
    assertFails(INVALID, "../other", () -> store.put("../other", random(1)));
  }

  @Test
  void namesTheOptionOfABucketThatIsMissing() {
    int before = proxy.requests().size();
    Failures.assertFails(
        INVALID,
        () -> open(server.addressOf("missing") + "/a", options()),
        "HTTP 404",
        "exists",
        "'warehouse'");
    assertThat(proxy.requests()).hasSize(before + 1);
  }

  @Test
  void namesTheEndpointOfAServerThatHangsUpWithoutUsingItsRetries() {
    Map<String, String> options = options();
    options.put(prefix + "retry.num-retries", "40");
    proxy.loseRepliesWhen(request -> true);

    Failures.assertFails(UNAVAILABLE, () -> open(address, options), "and '" + prefix);
    // The JDK's clients repeat a request on their own once.
    assertThat(proxy.requests()).hasSizeLessThan(10);
  }

  @Test
  void stopsRetryingWhenInterrupted() {
    Thread caller = Thread.currentThread();
    proxy.intercept(
        request -> {
          caller.interrupt();
          return new Reply(503, "");
        });
    try {
      assertFails(UNAVAILABLE, "Interrupted", () -> store.put("a", random(1)));
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  /** Through the proxy, with short pauses. The map may be changed. */
  protected final Map<String, String> options() {
    Map<String, String> options = new HashMap<>(server.options(proxy.endpoint()));
    options.put(prefix + "retry.num-retries", Integer.toString(RETRIES));
    options.put(prefix + "retry.min-wait-ms", "1");
    options.put(prefix + "retry.max-wait-ms", "5");
    return options;
  }

  protected final ObjectStore openWithSmallParts() {
    Map<String, String> options = options();
    options.put(partSizeKey, Integer.toString(PART));
    return open(address, options);
  }

  protected static ObjectStore open(String address, Map<String, String> options) {
    return CloudAddress.find("warehouse", address).orElseThrow().open(options);
  }

  /** Holds for the first request that meets the condition. */
  protected static Predicate<Request> once(Predicate<Request> condition) {
    AtomicBoolean unused = new AtomicBoolean(true);
    return request -> condition.test(request) && unused.getAndSet(false);
  }

  /** The secret is nowhere in what a log would show of the failure. */
  protected static void assertFailsWithout(String secret, String shown, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOf(LakestreamException.class)
        .hasMessageContaining(shown)
        .satisfies(
            failure -> {
              StringWriter trace = new StringWriter();
              failure.printStackTrace(new PrintWriter(trace));
              assertThat(trace.toString()).doesNotContain(secret);
            });
  }
}
