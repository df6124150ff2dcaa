package dev.lakestream.internal.store;

import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a stored record to its declaration, at every depth. Only a {@link Nullable} component may
 * be null, and only a time or a {@link Signed} one may be negative.
 */
final class StoredFields {
  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return Stream.of(type.getRecordComponents()).map(Field::of).toList();
        }
      };

  private record Field(Method accessor, boolean nullable, boolean signed) {
    static Field of(RecordComponent component) {
      Method accessor = component.getAccessor();
      accessor.setAccessible(true);
      return new Field(
          accessor,
          component.getAnnotatedType().isAnnotationPresent(Nullable.class),
          component.isAnnotationPresent(Signed.class)
              || component.getName().matches("(?i).*(millis|timestamp)"));
    }

    @Nullable Object in(Record record) {
      try {
        return accessor.invoke(record);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private StoredFields() {}

  /** Throws a runtime exception that says what is wrong. */
  static void check(Record record) {
    for (Field field : FIELDS.get(record.getClass())) {
      Object value = field.in(record);
      if (value != null || !field.nullable()) {
        check(field, value);
      }
    }
    if (record instanceof SelfChecking own) {
      own.checkStored();
    }
  }

  private static void check(Field field, @Nullable Object value) {
    if (value == null) {
      throw wrong(field, "a null");
    } else if (value instanceof Number number) {
      if (number.longValue() < 0 && !field.signed()) {
        throw wrong(field, "the negative number " + number);
      }
    } else if (value instanceof String) {
      // Most values are, and failing a test for an interface is slow.
      return;
    } else if (value instanceof Record nested) {
      check(nested);
    } else if (value instanceof Collection<?> items) {
      items.forEach(item -> check(field, item));
    } else if (value instanceof Map<?, ?> map) {
      check(field, map.keySet());
      check(field, map.values());
    }
  }

  private static IllegalArgumentException wrong(Field field, String found) {
    return new IllegalArgumentException("field '" + field.accessor().getName() + "' has " + found);
  }
}
