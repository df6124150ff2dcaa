package dev.lakestream.internal.codec.protobuf;

import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.GroupElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import dev.lakestream.internal.codec.protobuf.ProtoField.Presence;
import dev.lakestream.internal.codec.protobuf.ProtoMessage.Role;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A .proto text and those that it imports, with their type names resolved. Only the types that a
 * message uses are looked up, so an import that holds nothing but options need not be there. Throws
 * IllegalArgumentException for what cannot be used.
 */
final class ProtoFiles {
  private static final ProtoFileElement WELL_KNOWN = parse("well-known types", WellKnown.PROTOBUF);
  private static final List<ProtoFileElement> COMMON =
      WellKnown.COMMON.stream().map(text -> parse("common types", text)).toList();
  private static final Map<String, ProtoType> SCALARS =
      Arrays.stream(ProtoType.Scalar.values())
          .collect(Collectors.toMap(type -> type.name().toLowerCase(Locale.ROOT), type -> type));

  private final ProtoFileElement main;
  private final Map<String, Declared> declared = new HashMap<>();
  private final Map<String, ProtoType> resolved = new HashMap<>();
  private final Queue<Runnable> undefined = new ArrayDeque<>();

  private record Declared(TypeElement element, boolean proto3) {}

  private record Placed(Location location, ProtoField field) {}

  ProtoFiles(String text, Map<String, String> imports) {
    main = parse("schema", text);
    declare(WELL_KNOWN);
    declare(main);
    imports.forEach((path, imported) -> declare(parse(path, imported)));
    COMMON.forEach(this::declare);
  }

  /** The full name of a message: the nth of the text's, then the nth inside that, and so on. */
  String nameAt(List<Integer> indexes) {
    String name = packageOf(main);
    List<TypeElement> types = main.getTypes();
    for (int index : indexes.isEmpty() ? List.of(0) : indexes) {
      List<TypeElement> messages = types.stream().filter(MessageElement.class::isInstance).toList();
      if (index < 0 || index >= messages.size()) {
        throw new IllegalArgumentException(
            "it has no message" + (indexes.isEmpty() ? "" : " at the indexes " + indexes));
      }
      name = inside(name, messages.get(index).getName());
      types = messages.get(index).getNestedTypes();
    }
    return name;
  }

  /** By its full name, or by its name in the text's package. */
  ProtoMessage message(String name) {
    if (!(resolve(name, packageOf(main)) instanceof ProtoMessage message)) {
      throw new IllegalArgumentException(name + " is not a message");
    }
    while (!undefined.isEmpty()) {
      undefined.remove().run();
    }
    return message;
  }

  private static ProtoFileElement parse(String path, String text) {
    try {
      return ProtoParser.Companion.parse(Location.get(path), text);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private void declare(ProtoFileElement file) {
    declare(packageOf(file), file.getTypes(), file.getSyntax() == Syntax.PROTO_3);
  }

  private void declare(String scope, List<TypeElement> types, boolean proto3) {
    for (TypeElement type : types) {
      declared.putIfAbsent(inside(scope, type.getName()), new Declared(type, proto3));
      declare(inside(scope, type.getName()), type.getNestedTypes(), proto3);
    }
  }

  /** Looks in the scope, and then in each scope around it. */
  private ProtoType resolve(String name, String scope) {
    ProtoType scalar = SCALARS.get(name);
    if (scalar != null) {
      return scalar;
    }
    String outer = name.startsWith(".") ? "" : scope;
    while (true) {
      String fullName = name.startsWith(".") ? name.substring(1) : inside(outer, name);
      Declared type = declared.get(fullName);
      if (type != null) {
        return resolved.computeIfAbsent(fullName, key -> create(key, type));
      } else if (outer.isEmpty()) {
        throw new IllegalArgumentException(
            "neither it nor its references define the type "
                + name
                + (scope.isEmpty() ? "" : ", used in " + scope));
      }
      outer = outer.substring(0, Math.max(0, outer.lastIndexOf('.')));
    }
  }

  private ProtoType create(String fullName, Declared type) {
    if (type.element() instanceof EnumElement enumeration) {
      Map<String, Integer> numbers = new LinkedHashMap<>();
      enumeration
          .getConstants()
          .forEach(constant -> numbers.put(constant.getName(), constant.getTag()));
      return new ProtoType.Enumeration(numbers);
    }
    ProtoMessage message = new ProtoMessage(fullName, Role.MESSAGE);
    undefined.add(
        () -> message.define(fields((MessageElement) type.element(), fullName, type.proto3())));
    return message;
  }

  private List<ProtoField> fields(MessageElement message, String scope, boolean proto3) {
    List<Placed> fields = new ArrayList<>();
    message.getFields().forEach(f -> fields.add(field(f, ProtoField.NO_ONEOF, scope, proto3)));
    message.getGroups().forEach(group -> fields.add(group(group, ProtoField.NO_ONEOF, scope)));
    for (int index = 0; index < message.getOneOfs().size(); index++) {
      int oneof = index;
      OneOfElement members = message.getOneOfs().get(oneof);
      members.getFields().forEach(f -> fields.add(field(f, oneof, scope, proto3)));
      members.getGroups().forEach(group -> fields.add(group(group, oneof, scope)));
    }
    return fields.stream()
        .sorted(
            Comparator.comparingInt((Placed placed) -> placed.location().getLine())
                .thenComparingInt(placed -> placed.location().getColumn()))
        .map(Placed::field)
        .toList();
  }

  private Placed field(FieldElement field, int oneof, String scope, boolean proto3) {
    boolean isMap = field.getType().startsWith("map<");
    ProtoType type = isMap ? entry(field, scope) : resolve(field.getType(), scope);
    Presence presence = isMap ? Presence.REPEATED : presence(field.getLabel());
    if (presence == Presence.REPEATED
        && Tags.isPackable(type.wireType())
        && isPacked(field, proto3)) {
      presence = Presence.PACKED;
    } else if (field.getLabel() == null
        && oneof == ProtoField.NO_ONEOF
        && !(type instanceof ProtoMessage)) {
      presence = Presence.IMPLICIT;
    }
    return new Placed(
        field.getLocation(),
        new ProtoField(
            field.getName(), field.getTag(), type, presence, oneof, field.getDocumentation()));
  }

  private Placed group(GroupElement group, int oneof, String scope) {
    ProtoMessage type = new ProtoMessage(inside(scope, group.getName()), Role.GROUP);
    type.define(
        group.getFields().stream()
            .map(f -> field(f, ProtoField.NO_ONEOF, scope, false).field())
            .toList());
    return new Placed(
        group.getLocation(),
        new ProtoField(
            group.getName().toLowerCase(Locale.ROOT),
            group.getTag(),
            type,
            presence(group.getLabel()),
            oneof,
            group.getDocumentation()));
  }

  private ProtoMessage entry(FieldElement map, String scope) {
    String[] parts = map.getType().split("[<,>] ?", -1);
    ProtoType key = resolve(parts[1], scope);
    if (key instanceof ProtoMessage) {
      throw new IllegalArgumentException(
          "the keys of " + inside(scope, map.getName()) + " are messages");
    }
    ProtoMessage entry = new ProtoMessage(inside(scope, map.getName()), Role.MAP_ENTRY);
    entry.define(
        List.of(
            new ProtoField("key", 1, key, Presence.ALWAYS, ProtoField.NO_ONEOF, ""),
            new ProtoField(
                "value", 2, resolve(parts[2], scope), Presence.ALWAYS, ProtoField.NO_ONEOF, "")));
    return entry;
  }

  private static Presence presence(Field.@Nullable Label label) {
    if (label == Field.Label.REPEATED) {
      return Presence.REPEATED;
    }
    return label == Field.Label.REQUIRED ? Presence.REQUIRED : Presence.OPTIONAL;
  }

  private static boolean isPacked(FieldElement field, boolean proto3) {
    return field.getOptions().stream()
        .filter(option -> option.getName().equals("packed") && !option.isParenthesized())
        .map(option -> option.getValue().toString().equals("true"))
        .findFirst()
        .orElse(proto3);
  }

  private static String packageOf(ProtoFileElement file) {
    return Objects.requireNonNullElse(file.getPackageName(), "");
  }

  private static String inside(String scope, String name) {
    return scope.isEmpty() ? name : scope + "." + name;
  }
}
