package dev.lakestream.internal.codec.json;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a JSON Schema says of a value's structure. Its other constraints are not checked.
 *
 * @param item an array's elements, or an object's undeclared properties; null if anything goes
 */
record Shape(
    Form form,
    boolean nullable,
    Map<String, Shape> properties,
    Set<String> required,
    @Nullable Shape item,
    String description) {
  static final Shape ANY = of(Form.ANY);

  /** Named as in the keyword {@code type}, but for the first. */
  enum Form {
    ANY,
    NULL,
    BOOLEAN,
    INTEGER,
    NUMBER,
    STRING,
    OBJECT,
    ARRAY
  }

  static Shape of(Form form) {
    return new Shape(form, form == Form.ANY || form == Form.NULL, Map.of(), Set.of(), null, "");
  }

  /** Whether no type fits it, so that its column is a STRING of JSON text. */
  boolean isFreeForm() {
    return form == Form.ANY || (form == Form.OBJECT && properties.isEmpty() && item == null);
  }

  Shape itemOrAny() {
    return item == null ? ANY : item;
  }

  /** A value that is of both shapes. */
  Shape and(Shape other) {
    Set<String> either = new HashSet<>(required);
    either.addAll(other.required);
    Map<String, Shape> all = new LinkedHashMap<>(properties);
    other.properties.forEach((name, shape) -> all.merge(name, shape, Shape::and));
    boolean otherIsNarrower =
        form == Form.ANY || (form == Form.NUMBER && other.form == Form.INTEGER);
    return new Shape(
        otherIsNarrower ? other.form : form,
        nullable && other.nullable,
        all,
        either,
        item == null ? other.item : item.and(other.itemOrAny()),
        description.isEmpty() ? other.description : description);
  }

  /** A value that is of either. */
  Shape or(Shape other) {
    if (form == Form.NULL || other.form == Form.NULL) {
      Shape value = form == Form.NULL ? other : this;
      return new Shape(
          value.form, true, value.properties, value.required, value.item, value.description);
    }
    Set<String> both = new HashSet<>(required);
    both.retainAll(other.required);
    Map<String, Shape> all = new LinkedHashMap<>(properties);
    other.properties.forEach((name, shape) -> all.merge(name, shape, Shape::or));
    Form common = isNumber() && other.isNumber() ? Form.NUMBER : Form.ANY;
    return new Shape(
        form == other.form ? form : common,
        nullable || other.nullable,
        all,
        both,
        item == null || other.item == null ? null : item.or(other.item),
        "");
  }

  private boolean isNumber() {
    return form == Form.INTEGER || form == Form.NUMBER;
  }
}
