package dev.lakestream.bench.driver;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Runs blocking tasks, each on a thread of its own. */
final class Threads {
  private Threads() {}

  static <T> List<T> runAll(int count, IntFunction<T> task) throws Exception {
    List<Callable<T>> tasks =
        IntStream.range(0, count).<Callable<T>>mapToObj(index -> () -> task.apply(index)).toList();
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : threads.invokeAll(tasks)) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }
}
