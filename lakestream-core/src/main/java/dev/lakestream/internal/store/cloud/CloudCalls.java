package dev.lakestream.internal.store.cloud;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.module.internal.Bucket;
import dev.lakestream.module.internal.Bucket.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Calls a bucket, sorts what its SDK throws by remedy, and names the option to check. */
record CloudCalls(Bucket bucket, CloudAddress address, CloudOptions options) {
  private static final int MAX_CAUSES = 20;

  interface Call<T> {
    T send() throws IOException;
  }

  interface Step {
    void send() throws IOException;
  }

  <T> T call(String action, String key, Call<T> call) {
    return inModule(
        bucket,
        () -> {
          try {
            return call.send();
          } catch (LakestreamException e) {
            throw e;
          } catch (IOException | RuntimeException e) {
            throw translate(e, action, key);
          }
        });
  }

  void run(String action, String key, Step step) {
    call(
        action,
        key,
        () -> {
          step.send();
          return true;
        });
  }

  /** Whether the server answered with this status. */
  boolean isRefusal(Exception failure, int status) {
    return findRefusal(failure).filter(refusal -> refusal.status() == status).isPresent();
  }

  /** The threads that an SDK starts outlive a job, so they must not inherit its class loader. */
  static <T> T inModule(Object ofModule, Supplier<T> work) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(ofModule.getClass().getClassLoader());
    try {
      return work.get();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  private LakestreamException translate(Exception failure, String action, String key) {
    String uri = address.keys().uri(key);
    List<Throwable> causes = causes(failure).toList();
    if (Thread.currentThread().isInterrupted()
        || causes.stream().anyMatch(InterruptedException.class::isInstance)) {
      return Futures.interrupted(new InterruptedException(uri));
    }
    String cannot = "Cannot " + action + " " + uri + ": ";
    Refusal refusal = findRefusal(failure).orElse(null);
    if (refusal == null) {
      return UNAVAILABLE.error(
          "%s. If this lasts, check %s.",
          cannot + shown(causes.get(causes.size() - 1).toString()), addressOptions());
    }
    int status = refusal.status();
    String what = cannot + ("HTTP " + status + " " + shown(refusal.reason())).strip();
    if (status == 404 && action.equals("read") && !refusal.reason().equals("ContainerNotFound")) {
      return NOT_FOUND.error("Object %s does not exist.", uri);
    }
    if (mayPass(refusal)) {
      return UNAVAILABLE.error(
          "%s. Try again later, or raise option '%s'.", what, options.retriesKey());
    }
    if (status == 401 || status == 403) {
      return INVALID.error(
          "%s. Check %s, and what they are allowed: %s.",
          what,
          options
              .credentialKey(address)
              .map(option -> "the credentials in option '" + option + "'")
              .orElse("the default credentials"),
          options.privileges());
    }
    return INVALID.error(
        "%s. Check that the bucket or container exists, and %s.", what, addressOptions());
  }

  private static boolean mayPass(Refusal refusal) {
    return switch (refusal.status()) {
      case 408, 429 -> true;
      // An upload's session has expired, or the object was replaced while it was read.
      case 410, 412 -> true;
      // Another writer's commit has dropped our blocks.
      case 400 -> refusal.reason().equals("InvalidBlockList");
      default -> refusal.status() >= 500 && refusal.status() != 501;
    };
  }

  private String addressOptions() {
    return "options '" + address.option() + "' and '" + options.endpointKey(address) + "'";
  }

  /** One line, without the queries of addresses: they hold SAS tokens and uploads' sessions. */
  private String shown(String text) {
    String line = text.lines().findFirst().orElse("");
    return options.hideSecrets(line.replaceAll("\\?\\S+", "?***")).replaceFirst("\\.$", "");
  }

  private Optional<Refusal> findRefusal(Exception failure) {
    return causes(failure).flatMap(cause -> bucket.findRefusal(cause).stream()).findFirst();
  }

  private static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }
}
