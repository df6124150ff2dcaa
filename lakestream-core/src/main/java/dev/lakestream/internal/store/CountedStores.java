package dev.lakestream.internal.store;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;

/** Counts the calls that reach the stores. A listing or an upload counts once, however long. */
public final class CountedStores {
  private static final Set<String> LOCAL_METHODS =
      Set.of("uri", "retries", "toString", "equals", "hashCode");

  private CountedStores() {}

  /** The callbacks run on any thread. */
  public static Storage of(Storage storage, Runnable onObjectRequest, Runnable onMetadataRequest) {
    return storage
        .withObjects(counted(ObjectStore.class, storage.objects(), onObjectRequest))
        .withMetadata(counted(MetadataStore.class, storage.metadata(), onMetadataRequest));
  }

  private static <T> T counted(Class<T> type, T store, Runnable onRequest) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (!LOCAL_METHODS.contains(method.getName())) {
                onRequest.run();
              }
              try {
                return method.invoke(store, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
