package dev.lakestream.internal.read.decode;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The batches of one segment, in order. */
public interface Batches<B> extends AutoCloseable {
  /** Null at the end; never an empty batch. */
  @Nullable B next();

  @Override
  default void close() {}

  /** Converts each batch, and leaves out those that become null. */
  default <C> Batches<C> map(Function<B, @Nullable C> convert) {
    Batches<B> source = this;
    return new Batches<>() {
      @Override
      public @Nullable C next() {
        for (B batch = source.next(); batch != null; batch = source.next()) {
          C converted = convert.apply(batch);
          if (converted != null) {
            return converted;
          }
        }
        return null;
      }

      @Override
      public void close() {
        source.close();
      }
    };
  }
}
