package dev.lakestream.runner;

/** An embedded engine whose current catalog is {@code lake}. */
public interface SqlSession extends AutoCloseable {
  String CATALOG = "lake";

  /** Runs the statement to its end, and prints its rows if it is a query. */
  void execute(String statement, ResultPrinter printer) throws Exception;

  @Override
  void close();
}
