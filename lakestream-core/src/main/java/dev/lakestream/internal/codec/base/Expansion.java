package dev.lakestream.internal.codec.base;

import dev.lakestream.internal.limit.Limit;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Follows a schema's named types as they unfold into columns. It notices recursion, and stops a
 * short text whose types use each other so often that its columns would fill the heap.
 */
public final class Expansion {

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
    if (open.size() >= Limit.SCHEMA_DEPTH.most()) {
      throw new IllegalArgumentException(Limit.SCHEMA_DEPTH.refusal());
    }
    return open.add(type);
  }

  public void leave(Object type, int fieldCount) {
    open.remove(type);
    fields += fieldCount;
    if (fields > Limit.SCHEMA_FIELDS.most()) {
      throw new IllegalArgumentException(Limit.SCHEMA_FIELDS.refusal());
    }
  }
}
