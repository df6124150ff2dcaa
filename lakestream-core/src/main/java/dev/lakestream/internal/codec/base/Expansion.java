package dev.lakestream.internal.codec.base;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Follows a schema's named types as they unfold into columns. It notices recursion, and stops a
 * short text whose types use each other so often that its columns would fill the heap.
 */
public final class Expansion {
  private static final int MAX_FIELDS = 20_000;
  private static final int MAX_NESTED_TYPES = 100;

  private final Set<Object> open = Collections.newSetFromMap(new IdentityHashMap<>());
  private int fields;

  /** The type's field, or {@code whereRecursive} if the type is met inside itself. */
  public ExternalField unfold(
      Object type, ExternalField whereRecursive, Supplier<ExternalField> field) {
    if (!enter(type)) {
      return whereRecursive;
    }
    ExternalField unfolded = field.get();
    leave(type, unfolded.children().size());
    return unfolded;
  }

  /** Returns false, and enters nothing, if the type is met inside itself. */
  public boolean enter(Object type) {
    if (open.size() >= MAX_NESTED_TYPES) {
      throw new IllegalArgumentException("it nests more than " + MAX_NESTED_TYPES + " types");
    }
    return open.add(type);
  }

  public void leave(Object type, int fieldCount) {
    open.remove(type);
    fields += fieldCount;
    if (fields > MAX_FIELDS) {
      throw new IllegalArgumentException("it unfolds into more than " + MAX_FIELDS + " fields");
    }
  }
}
