package dev.lakestream.internal.catalog;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The namespaces of a warehouse. The default one always exists. An attached warehouse refuses every
 * change.
 */
public interface Namespaces {
  List<String> list();

  /** False too for text that cannot be a name. */
  boolean exists(String name);

  Map<String, String> properties(String name);

  /** Properties are notes for people and tools, but for {@code copy.*}: its streams' defaults. */
  void create(String name, Map<String, String> properties);

  void updateProperties(String name, UnaryOperator<Map<String, String>> change);

  /** Drops an empty namespace. */
  void drop(String name);
}
