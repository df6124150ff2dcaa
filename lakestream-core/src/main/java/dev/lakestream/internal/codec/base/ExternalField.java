package dev.lakestream.internal.codec.base;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A column of a producer's schema, or a part of one, with what identifies it across versions.
 *
 * @param column it has no id
 * @param identity unique among its siblings: a Protobuf field's number, an Avro or JSON field's own
 *     name, a union branch's type name, or {@code element}, {@code key} or {@code value}
 * @param aliases identities that it may have had in earlier versions
 * @param children one for each child of the column's type, in the same order
 */
public record ExternalField(
    Column column, String identity, Set<String> aliases, List<ExternalField> children) {

  /** The only field of a record that has none, since Parquet has no empty rows. Always null. */
  public static final ExternalField PLACEHOLDER = of(ColumnType.BOOLEAN).orNull().named("_empty");

  /** A scalar that is never null, and has no name yet. */
  public static ExternalField of(ColumnType type) {
    return of(type, List.of());
  }

  private static ExternalField of(ColumnType type, List<ExternalField> children) {
    return new ExternalField(
        Column.of("", type.withChildren(columns(children)), false), "", Set.of(), children);
  }

  public static ExternalField row(List<ExternalField> fields) {
    return of(ColumnType.of(Kind.ROW), fields.isEmpty() ? List.of(PLACEHOLDER) : fields);
  }

  public static ExternalField array(ExternalField element) {
    return of(ColumnType.of(Kind.ARRAY), List.of(element.named("element")));
  }

  public static ExternalField map(ExternalField key, ExternalField value) {
    return of(ColumnType.of(Kind.MAP), List.of(key.named("key"), value.named("value")));
  }

  public static List<Column> columns(List<ExternalField> fields) {
    return fields.stream().map(ExternalField::column).toList();
  }

  /** Whether this is that field of an earlier version, given that their parents are the same. */
  public boolean continues(ExternalField earlier) {
    return identity.equals(earlier.identity) || aliases.contains(earlier.identity);
  }

  public ExternalField named(String name) {
    return named(name, name, Set.of(), null);
  }

  public ExternalField named(
      String name, String newIdentity, Set<String> newAliases, @Nullable String documentation) {
    String comment =
        documentation == null || documentation.isBlank() ? null : documentation.strip();
    return new ExternalField(
        new Column(0, name, column.type(), column.nullable(), comment),
        newIdentity,
        Set.copyOf(newAliases),
        children);
  }

  public ExternalField orNull() {
    return new ExternalField(
        new Column(0, column.name(), column.type(), true, column.comment()),
        identity,
        aliases,
        children);
  }
}
