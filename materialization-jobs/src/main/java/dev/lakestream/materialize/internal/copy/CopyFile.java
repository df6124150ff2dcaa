package dev.lakestream.materialize.internal.copy;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamCopies;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.option.SecretText;
import dev.lakestream.internal.warehouse.Secrets;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.IOException;
import java.io.Serializable;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * What the job's {@code --copies} file says: connections, and for an attached cluster, copies.
 * Connections may hold secrets, so it prints none.
 */
public final class CopyFile implements Serializable {
  public static final CopyFile NONE = new CopyFile();

  private static final long serialVersionUID = 1L;
  private static final long LARGEST_BYTES = 1 << 20;
  private static final String CONNECTION = "connection";
  private static final String STREAMS = "streams";

  private final TreeMap<String, Map<String, String>> connections = new TreeMap<>();
  private final TreeMap<String, String> copyOptions = new TreeMap<>();
  private final TreeMap<String, Pattern> streamsByCopy = new TreeMap<>();

  private CopyFile() {}

  /** Reads lines of {@code key=value}. A backslash is an ordinary character. */
  public static CopyFile read(Path file, boolean attached) {
    CopyFile read = new CopyFile();
    Set<String> keys = new HashSet<>();
    Properties lines =
        new Properties() {
          @Override
          public synchronized Object put(Object key, Object value) {
            if (!keys.add(read.add((String) key, ((String) value).strip()))) {
              throw INVALID.error("It sets '%s' twice. Keep one.", UserNames.shown((String) key));
            }
            return value;
          }
        };
    try {
      if (Files.size(file) > LARGEST_BYTES) {
        throw INVALID.error("It is larger than 1 MiB. Give a file of options.");
      }
      lines.load(
          new StringReader(Files.readString(file).replace("\uFEFF", "").replace("\\", "\\\\")));
      read.check(attached);
      return read;
    } catch (CharacterCodingException e) {
      throw INVALID.error(
          e, "Cannot read the --copies file %s: it is not in UTF-8. Save it so.", file);
    } catch (IOException e) {
      throw INVALID.error(e, "Cannot read the --copies file %s: %s. Check its path.", file, e);
    } catch (LakestreamException e) {
      throw INVALID.error("Cannot use the --copies file %s. %s", file, e.getMessage());
    }
  }

  /** Returns the key in the letter case that counts. */
  private String add(String typed, String value) {
    String[] parts = typed.split("\\.", 3);
    String kind = parts[0].toLowerCase(Locale.ROOT);
    if (parts.length < 3
        || !CopyPolicy.isName(parts[1])
        || !(kind.equals(CONNECTION) || CopyPolicy.isKey(kind + "."))) {
      // The line itself is not shown, since it may be part of a secret.
      throw INVALID.error(
          "Its setting number %d is neither connection.NAME.KEY=VALUE nor copy.NAME.KEY=VALUE. Write one on each line, with no quotes, and start comments with #.",
          1
              + copyOptions.size()
              + streamsByCopy.size()
              + connections.values().stream().mapToInt(Map::size).sum());
    }
    // What follows a further dot is another system's, whose keys may need their capitals.
    int end = parts[2].contains(".") ? parts[2].indexOf('.') : parts[2].length();
    String option = parts[2].substring(0, end).toLowerCase(Locale.ROOT) + parts[2].substring(end);
    String name = parts[1].toLowerCase(Locale.ROOT);
    String key = kind + "." + name + "." + option;
    if (kind.equals(CONNECTION)) {
      connections.computeIfAbsent(name, unused -> new TreeMap<>()).put(option, value);
    } else if (option.equals(STREAMS)) {
      streamsByCopy.put(
          name,
          new Option<>(key, "", "a regular expression", Pattern::compile).get(Map.of(key, value)));
    } else {
      copyOptions.put(key, value);
    }
    return key;
  }

  private void check(boolean attached) {
    if (!attached && !(copyOptions.isEmpty() && streamsByCopy.isEmpty())) {
      throw INVALID.error(
          "It declares copies, which only an attached cluster needs. Set copy.* on the stream or its namespace, where retention sees it.");
    }
    List<CopyPolicy> policies = CopyPolicy.checkAll(copyOptions);
    policies.forEach(CopyPolicy::checkWhole);
    for (String name : streamsByCopy.keySet()) {
      if (policies.stream().noneMatch(policy -> policy.name().equals(name))) {
        throw INVALID.error("Copy %s has no target. Set 'copy.%s.target'.", name, name);
      }
    }
    connections.replaceAll(
        (name, options) ->
            // With its paths made absolute, for processes that run in other folders.
            options.containsKey(WarehouseConfig.WAREHOUSE)
                ? new TreeMap<>(WarehouseConfig.ofTables(options, "connection " + name).toOptions())
                : options);
  }

  public boolean declaresCopies() {
    return !copyOptions.isEmpty();
  }

  /** The copies of an attached cluster's topic. */
  public List<CopyPolicy> copiesOf(StreamDescriptor topic) {
    return StreamCopies.of(copyOptions, topic).stream()
        .filter(
            policy ->
                !streamsByCopy.containsKey(policy.name())
                    || streamsByCopy.get(policy.name()).matcher(topic.id().toString()).matches())
        .toList();
  }

  /** With references to secrets as they were typed. */
  Map<String, String> connection(String name) {
    return connections.getOrDefault(name, Map.of());
  }

  /** The text without any secret of the connections. */
  public String hideSecrets(String text) {
    String hidden = text;
    for (Map<String, String> connection : connections.values()) {
      hidden = SecretText.hide(hidden, Secrets.resolveAvailable(connection));
    }
    return hidden;
  }
}
