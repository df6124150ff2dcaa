package dev.lakestream.internal.operate;

import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;

/** What streams cannot do lazily: the iterator of a flat-mapped stream buffers each inner one. */
final class Iterators {
  private Iterators() {}

  static <A, B> Iterator<B> flatMap(Iterator<A> outer, Function<A, Iterator<B>> expand) {
    return new Iterator<>() {
      private Iterator<B> inner = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        while (!inner.hasNext() && outer.hasNext()) {
          inner = expand.apply(outer.next());
        }
        return inner.hasNext();
      }

      @Override
      public B next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return inner.next();
      }
    };
  }
}
