package dev.lakestream.internal.codec.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.limit.Limit;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;

/**
 * A parser, and the text that it reads.
 *
 * <p>Jackson is given characters, not bytes. Its byte parser guesses the charset, lets overlong
 * UTF-8 through, and needs a table of every field name that it has met.
 */
public final class JsonInput implements Closeable {
  // Every limit is stated, because Jackson's defaults are global and differ between its versions.
  // Lengths need none: the record is in memory already, and each value is read in linear time.
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limit.JSON_DEPTH.most())
                  .maxDocumentLength(-1)
                  .maxTokenCount(-1)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private final char[] text;
  private final JsonParser parser;

  public JsonInput(char[] text, int length) throws IOException {
    this.text = text;
    this.parser = FACTORY.createParser(text, 0, length);
  }

  public JsonParser parser() {
    return parser;
  }

  /** Passes over the value that starts at the current token, and returns it as it was written. */
  char[] takeValue() throws IOException {
    int start = (int) parser.currentTokenLocation().getCharOffset();
    parser.skipChildren();
    parser.finishToken();
    return Arrays.copyOfRange(text, start, (int) parser.currentLocation().getCharOffset());
  }

  /** The current value or map key, for a message. */
  String describeValue() throws IOException {
    JsonToken token = parser.currentToken();
    return token == JsonToken.VALUE_STRING || token == JsonToken.FIELD_NAME
        ? '"' + parser.getText() + '"'
        : token.isStructStart() ? new String(takeValue()) : parser.getText();
  }

  /** Refuses anything but white space after the top-level value. */
  void checkEnd() throws IOException {
    boolean ended;
    try {
      ended = parser.nextToken() == null;
    } catch (JsonProcessingException notEvenJson) {
      ended = false;
    }
    if (!ended) {
      throw new Misfit("trailing content after the JSON object; a record holds one object");
    }
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}
