package dev.lakestream.internal.store;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Counts the calls that reach the stores. A listing or an upload counts once, however long. */
public final class CountedStores {
  private static final Set<String> LOCAL_METHODS =
      Set.of("uri", "retries", "toString", "equals", "hashCode");

  private CountedStores() {}

  /** The callbacks run on any thread. */
  public static Storage of(Storage storage, Runnable onObjectRequest, Runnable onMetadataRequest) {
    return storage
        .withObjects(counted(ObjectStore.class, storage.objects(), onObjectRequest, result -> {}))
        .withMetadata(
            counted(MetadataStore.class, storage.metadata(), onMetadataRequest, result -> {}));
  }

  /** Reports the size of each object, or part of one, that is fetched. On any thread. */
  public static Storage ofFetchedBytes(Storage storage, LongConsumer onFetched) {
    Consumer<@Nullable Object> onResult =
        result -> {
          if (result instanceof byte[] bytes) {
            onFetched.accept(bytes.length);
          }
        };
    return storage.withObjects(counted(ObjectStore.class, storage.objects(), () -> {}, onResult));
  }

  private static <T> T counted(
      Class<T> type, T store, Runnable onRequest, Consumer<@Nullable Object> onResult) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (!LOCAL_METHODS.contains(method.getName())) {
                onRequest.run();
              }
              try {
                Object result = method.invoke(store, arguments);
                onResult.accept(result);
                return result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
