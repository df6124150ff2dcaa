package dev.lakestream.runner;

import java.io.IOException;

/** Shows the results of a script's queries. */
public interface ResultPrinter {
  /** Reads the result to its end. */
  void print(Result result) throws IOException;
}
