package dev.lakestream.internal.copy;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.option.SecretText;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One group of {@code copy.NAME.*} options.
 *
 * @param options without that prefix
 */
public record CopyPolicy(String name, Map<String, String> options) implements Serializable {
  public static final String PREFIX = "copy.";
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1,64}");

  public CopyPolicy {
    options = Collections.unmodifiableMap(new TreeMap<>(options));
  }

  public static boolean isKey(String key) {
    return key.startsWith(PREFIX);
  }

  public static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  /**
   * The groups among some options, by name. It passes over a key that {@link #checkAll} refuses.
   */
  public static List<CopyPolicy> groupsOf(Map<String, String> mixed) {
    Map<String, Map<String, String>> groups = new TreeMap<>();
    mixed.forEach(
        (key, value) -> {
          if (isWellFormed(key)) {
            String[] parts = key.split("\\.", 3);
            groups.computeIfAbsent(parts[1], name -> new TreeMap<>()).put(parts[2], value);
          }
        });
    return groups.entrySet().stream()
        .map(group -> new CopyPolicy(group.getKey(), group.getValue()))
        .toList();
  }

  /** Checks each key and value of every group, as far as that needs no stream. */
  public static List<CopyPolicy> checkAll(Map<String, String> mixed) {
    for (String key : mixed.keySet()) {
      if (isKey(key) && !isWellFormed(key)) {
        throw INVALID.error(
            "Cannot use option '%s'. Write copy.NAME.OPTION, with a name of up to 64 letters, digits, _ and -.",
            UserNames.shown(key));
      }
    }
    List<CopyPolicy> groups = groupsOf(mixed);
    groups.forEach(CopyPolicy::checkValues);
    return groups;
  }

  private static boolean isWellFormed(String key) {
    String[] parts = key.split("\\.", 3);
    return isKey(key) && parts.length == 3 && isName(parts[1]);
  }

  /** Fails on an unknown key, a bad value or a secret. */
  public void checkValues() {
    for (String key : properties().keySet()) {
      if (key.isEmpty() || SecretText.isSecretKey(key)) {
        throw INVALID.error(
            "Cannot store option '%s': it has no name, or is a secret. Give credentials to the job, in a connection.",
            UserNames.shown(key(CopyOptions.PROPERTIES + key)));
      }
    }
    Option.checkKnown(
        options.keySet().stream()
            .filter(key -> !key.startsWith(CopyOptions.PROPERTIES))
            .map(this::key)
            .toList(),
        Stream.concat(
                CopyOptions.ALL.stream().map(Option::key), Stream.of(CopyOptions.PROPERTIES + "*"))
            .map(this::key)
            .toList(),
        "copy " + name);
    CopyOptions.ALL.forEach(this::get);
  }

  /** Fails unless it can stand alone. */
  public void checkWhole() {
    checkValues();
    target();
    refuseIf(CopyOptions.PRIMARY_KEY, !isKeyed(), "its mode is append");
    refuseIf(
        CopyOptions.DEAD_LETTER_TABLE,
        get(CopyOptions.ON_ERROR) != CopyOptions.OnError.DEAD_LETTER,
        "its 'on-error' is not dead-letter");
  }

  private void refuseIf(Option<?> option, boolean isIdle, String reason) {
    if (isIdle && has(option)) {
      throw INVALID.error(
          "Option '%s' would have no effect, since %s. Remove it.", key(option), reason);
    }
  }

  public <T> T get(Option<T> option) {
    String key = key(option);
    return new Option<>(key, option.defaultText(), option.expected(), option.parser())
        .get(Map.of(key, options.getOrDefault(option.key(), option.defaultText())));
  }

  public boolean has(Option<?> option) {
    return options.containsKey(option.key());
  }

  /** As users type it. */
  public String key(Option<?> option) {
    return key(option.key());
  }

  public String key(String option) {
    return PREFIX + name + "." + option;
  }

  public String target() {
    return get(CopyOptions.TARGET)
        .orElseThrow(
            () ->
                INVALID.error(
                    "Copy %s has no target. Set option '%s', or reset all its options.",
                    name, key(CopyOptions.TARGET)));
  }

  public String connection() {
    return get(CopyOptions.CONNECTION).orElseGet(this::target);
  }

  public boolean isKeyed() {
    return get(CopyOptions.MODE) != CopyOptions.Mode.APPEND;
  }

  /** Empty if the target is to choose. */
  public Optional<Set<CopyOptions.ColumnChange>> evolution() {
    return has(CopyOptions.EVOLUTION)
        ? Optional.of(get(CopyOptions.EVOLUTION).orElse(Set.of()))
        : Optional.empty();
  }

  /** Those for the target's table, without their prefix. */
  public Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>();
    options.forEach(
        (key, value) -> {
          if (key.startsWith(CopyOptions.PROPERTIES)) {
            properties.put(key.substring(CopyOptions.PROPERTIES.length()), value);
          }
        });
    return properties;
  }
}
