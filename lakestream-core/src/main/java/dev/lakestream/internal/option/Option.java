package dev.lakestream.internal.option;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.limit.UserNames;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * An option that users set as text.
 *
 * @param expected what a value must look like, to finish the sentence "It must be"
 * @param parser throws a runtime exception for text that it cannot read
 * @param description what the manual says of it, in Markdown
 */
public record Option<T>(
    String key,
    String defaultText,
    String expected,
    Function<String, T> parser,
    String description) {
  private static final Pattern AMOUNT = Pattern.compile("([0-9]+)\\s*([a-z]*)");

  public Option(String key, String defaultText, String expected, Function<String, T> parser) {
    this(key, defaultText, expected, parser, "");
  }

  public static Option<Integer> integer(String key, int defaultValue, int least, int most) {
    return new Option<>(
        key,
        Integer.toString(defaultValue),
        "a whole number from " + least + " to " + most,
        text -> Objects.checkIndex(Integer.parseInt(text) - least, most - least + 1) + least);
  }

  public static Option<Boolean> flag(String key, boolean defaultValue) {
    return new Option<>(
        key,
        Boolean.toString(defaultValue),
        "true or false",
        text ->
            requireNonNull(
                Map.of("true", true, "false", false).get(text.toLowerCase(Locale.ROOT))));
  }

  /** One of an enum's constants, in any letter case, with dashes for underscores. */
  public static <E extends Enum<E>> Option<E> choice(String key, E defaultValue) {
    Class<E> type = defaultValue.getDeclaringClass();
    return new Option<>(
        key,
        spelling(defaultValue),
        Arrays.stream(type.getEnumConstants())
            .map(Option::spelling)
            .collect(Collectors.joining(", ", "one of: ", "")),
        text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT).replace('-', '_')));
  }

  /** Any of an enum's constants, separated by commas or semicolons; or {@code none}. */
  public static <E extends Enum<E>> Option<Set<E>> choices(String key, E defaultValue) {
    Option<E> one = choice(key, defaultValue);
    return new Option<>(
        key,
        one.defaultText(),
        "none, or " + one.expected().replace("one of", "a list of"),
        text ->
            text.equalsIgnoreCase("none")
                ? Set.of()
                : Arrays.stream(text.split("[;,]", -1))
                    .map(String::strip)
                    .map(one.parser())
                    .collect(Collectors.toUnmodifiableSet()));
  }

  public static Option<Duration> duration(String key, String defaultText) {
    return new Option<>(
        key,
        defaultText,
        "a duration with its unit, such as 250 ms, 30 s, 1 min, 2 h or 7 d",
        text -> Duration.ofMillis(amount(text, Option::millisIn)));
  }

  public static Option<Long> bytes(String key, String defaultText) {
    return new Option<>(
        key,
        defaultText,
        "a size above 0, such as 512 KB, 128 MB or 1 GB",
        text -> Objects.checkIndex(amount(text, Option::bytesIn) - 1, 1L << 50) + 1);
  }

  /** Names separated by semicolons, as Flink writes lists, or by commas. */
  public static Option<List<String>> names(String key) {
    return new Option<>(
        key,
        "",
        "names separated by ; or ,",
        text ->
            Arrays.stream(text.split("[;,]"))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList());
  }

  /** Fails if a key is none of the known ones. {@code owner} is what the options are for. */
  public static void checkKnown(Collection<String> keys, Collection<String> known, String owner) {
    for (String key : keys) {
      if (!known.contains(key)) {
        throw INVALID.error(
            "Unknown option '%s' for %s. Remove it, or use one of: %s.",
            UserNames.shown(key), owner, String.join(", ", new TreeSet<>(known)));
      }
    }
  }

  /** The same option with no default. The text {@code none} unsets it. */
  public Option<Optional<T>> optional() {
    return new Option<>(
        key,
        "",
        expected + "; or none",
        text ->
            text.isEmpty() || text.equalsIgnoreCase("none")
                ? Optional.empty()
                : Optional.of(parser.apply(text)),
        description);
  }

  public Option<T> describedAs(String text) {
    return new Option<>(key, defaultText, expected, parser, text);
  }

  public T get(Map<String, String> options) {
    String text = options.getOrDefault(key, defaultText);
    try {
      return parser.apply(text.strip());
    } catch (RuntimeException e) {
      throw INVALID.error(
          "Cannot set option '%s' to '%s'. It must be %s.", key, UserNames.shown(text), expected);
    }
  }

  private static String spelling(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static long amount(String text, ToLongFunction<String> unit) {
    Matcher amount = AMOUNT.matcher(text.toLowerCase(Locale.ROOT));
    if (!amount.matches()) {
      throw new IllegalArgumentException(text);
    }
    return Math.multiplyExact(Long.parseLong(amount.group(1)), unit.applyAsLong(amount.group(2)));
  }

  private static long millisIn(String unit) {
    return switch (unit) {
      case "ms", "milli", "millis", "millisecond", "milliseconds" -> 1;
      case "s", "sec", "secs", "second", "seconds" -> 1000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "h", "hour", "hours" -> 3_600_000;
      case "d", "day", "days" -> 86_400_000;
      default -> throw new IllegalArgumentException(unit);
    };
  }

  private static long bytesIn(String unit) {
    return switch (unit) {
      case "", "b", "bytes" -> 1;
      case "k", "kb", "kib" -> 1L << 10;
      case "m", "mb", "mib" -> 1L << 20;
      case "g", "gb", "gib" -> 1L << 30;
      case "t", "tb", "tib" -> 1L << 40;
      default -> throw new IllegalArgumentException(unit);
    };
  }
}
