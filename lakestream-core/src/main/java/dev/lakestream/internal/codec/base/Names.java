package dev.lakestream.internal.codec.base;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Gives fields names that are legal where they go. No binary format has names in its bytes. */
public final class Names {
  private Names() {}

  /** Column names for a producer's sibling fields. */
  public static List<String> ofColumns(List<String> names, boolean topLevel) {
    return distinct(
        names,
        name -> topLevel && StreamColumns.isReserved(name) ? "f" + name : name,
        name -> name.toLowerCase(Locale.ROOT));
  }

  /**
   * Avro or Protobuf names for sibling columns.
   *
   * @param fold gives equal results for names that clash
   */
  public static List<String> ofFields(List<Column> columns, UnaryOperator<String> fold) {
    return distinct(
        columns.stream().map(Column::name).toList(),
        name -> name.replaceAll("[^A-Za-z0-9_]", "_").replaceFirst("^(?=[0-9])", "_"),
        fold);
  }

  private static List<String> distinct(
      List<String> names, UnaryOperator<String> legal, UnaryOperator<String> fold) {
    String[] given = new String[names.size()];
    Set<String> taken = new HashSet<>();
    // Names that are legal as they are choose first.
    for (int i = 0; i < given.length; i++) {
      String name = names.get(i);
      if (legal.apply(name).equals(name) && taken.add(fold.apply(name))) {
        given[i] = name;
      }
    }
    for (int i = 0; i < given.length; i++) {
      for (int suffix = 1; given[i] == null; suffix++) {
        String name = legal.apply(names.get(i)) + (suffix == 1 ? "" : "_" + suffix);
        if (taken.add(fold.apply(name))) {
          given[i] = name;
        }
      }
    }
    return List.of(given);
  }
}
