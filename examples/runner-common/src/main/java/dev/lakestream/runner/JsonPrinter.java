package dev.lakestream.runner;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.Writer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints each row as a JSON object on a line of its own. */
final class JsonPrinter implements ResultPrinter {
  private final Writer out;

  JsonPrinter(Writer out) {
    this.out = out;
  }

  @Override
  public void print(Result result) throws IOException {
    while (result.rows().hasNext()) {
      Result.Row row = result.rows().next();
      Map<String, @Nullable Object> fields = Values.struct(result.columns(), row.values());
      if (!row.change().equals(Result.INSERT)) {
        fields.put("$op", row.change());
      }
      try (JsonGenerator json = Values.JSON.createGenerator(out)) {
        Values.write(json, fields);
      }
      out.write('\n');
      if (result.live()) {
        out.flush();
      }
    }
    out.flush();
  }
}
