package dev.lakestream.internal.schema;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.schema.ColumnType.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a SQL column list, such as {@code id BIGINT NOT NULL, tags ARRAY<STRING>}. */
public final class ColumnParser {
  private static final Pattern TOKEN = Pattern.compile("`(?:[^`]++|``)*+`|[\\p{L}\\p{N}_]+|\\S");
  private static final Pattern NAME = Pattern.compile("`.+`|[\\p{L}_].*", Pattern.DOTALL);
  private static final Map<String, String> ALIASES =
      Map.of("INTEGER", "INT", "BINARY", "BYTES", "STRUCT", "ROW", "TIMESTAMP_NTZ", "TIMESTAMP");

  private final Matcher tokens;

  /** The token that is read next; empty at the end. */
  private String next = "";

  private int fields;

  private ColumnParser(String sql) {
    tokens = TOKEN.matcher(sql);
    take();
  }

  public static List<Column> parse(String sql) {
    ColumnParser parser = new ColumnParser(sql);
    List<Column> columns = parser.columns(1);
    if (!parser.next.isEmpty()) {
      throw parser.expected("a comma");
    }
    return columns;
  }

  private List<Column> columns(int depth) {
    List<Column> columns = new ArrayList<>();
    do {
      columns.add(Column.of(name(), type(depth), nullable()));
    } while (accept(","));
    return columns;
  }

  private String name() {
    if (!NAME.matcher(next).matches()) {
      throw expected("a column name");
    }
    String name = take();
    return name.startsWith("`") ? name.substring(1, name.length() - 1).replace("``", "`") : name;
  }

  private ColumnType type(int depth) {
    SchemaRules.checkDepth(next, depth);
    SchemaRules.checkFieldCount(++fields);
    Kind kind = kind();
    return switch (kind) {
      case DECIMAL -> decimal();
      case TIME -> ColumnType.of(kind, precision(0));
      case TIMESTAMP, TIMESTAMP_LTZ -> ColumnType.of(kind, precision(6));
      case ROW, ARRAY, MAP -> nested(kind, depth + 1);
      default -> ColumnType.of(kind);
    };
  }

  private Kind kind() {
    String word = next.toUpperCase(Locale.ROOT);
    for (Kind kind : Kind.values()) {
      if (kind.name().equals(ALIASES.getOrDefault(word, word))) {
        take();
        return kind;
      }
    }
    throw expected("one of the types " + Arrays.toString(Kind.values()));
  }

  private ColumnType nested(Kind kind, int depth) {
    expect("<");
    ColumnType type;
    if (kind == Kind.ROW) {
      type = ColumnType.row(columns(depth));
    } else if (kind == Kind.ARRAY) {
      type = ColumnType.array(type(depth), nullable());
    } else {
      ColumnType key = type(depth);
      // A key is never null, whether or not the text says so.
      nullable();
      expect(",");
      type = ColumnType.map(key, type(depth), nullable());
    }
    expect(">");
    return type;
  }

  private ColumnType decimal() {
    if (!accept("(")) {
      return ColumnType.decimal(10, 0);
    }
    ColumnType type = ColumnType.decimal(number(), accept(",") ? number() : 0);
    expect(")");
    return type;
  }

  private int precision(int unstated) {
    if (!accept("(")) {
      return unstated;
    }
    int precision = number();
    expect(")");
    return precision;
  }

  private int number() {
    if (!next.matches("[0-9]{1,4}")) {
      throw expected("a number");
    }
    return Integer.parseInt(take());
  }

  private boolean nullable() {
    if (!accept("NOT")) {
      return true;
    }
    expect("NULL");
    return false;
  }

  private String take() {
    String taken = next;
    next = tokens.find() ? tokens.group() : "";
    return taken;
  }

  private boolean accept(String token) {
    boolean found = next.equalsIgnoreCase(token);
    if (found) {
      take();
    }
    return found;
  }

  private void expect(String token) {
    if (!accept(token)) {
      throw expected("'" + token + "'");
    }
  }

  private LakestreamException expected(String what) {
    return INVALID.error(
        "Cannot read the column list: expected %s but found %s. Write it as in SQL: id BIGINT, tags ARRAY<STRING>.",
        what, next.isEmpty() ? "its end" : "'" + UserNames.shown(next) + "'");
  }
}
