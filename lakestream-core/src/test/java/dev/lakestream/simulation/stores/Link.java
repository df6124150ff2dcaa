package dev.lakestream.simulation.stores;

import java.util.function.Supplier;

/** The way from one process to the stores. */
public interface Link {
  /** With no delay and no fault. */
  Link DIRECT =
      new Link() {
        @Override
        public <T> T read(Network.Call call, Supplier<T> request) {
          return request.get();
        }

        @Override
        public <T> T write(Network.Call call, Supplier<T> request) {
          return request.get();
        }
      };

  <T> T read(Network.Call call, Supplier<T> request);

  /** The request may run twice, or late. */
  <T> T write(Network.Call call, Supplier<T> request);
}
