package dev.lakestream.internal.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.format.DateTimeFormatter.ISO_LOCAL_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.lakestream.internal.vector.ByteBuilder;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Holds the stored spellings to those of the JDK and of Jackson. */
class JsonTextTest {
  private static final int TRIES = 20_000;

  private final Random random = new Random(1);

  @Test
  void decimalsAreBigDecimals() {
    for (int i = 0; i < TRIES; i++) {
      long unscaled = (random.nextLong() >> random.nextInt(Long.SIZE)) % 1_000_000_000_000_000_000L;
      int scale = random.nextInt(19);
      assertThat(text(out -> JsonText.decimal(unscaled, scale, out)))
          .isEqualTo(BigDecimal.valueOf(unscaled, scale).toPlainString());
    }
  }

  @Test
  void timestampsAreJavaTimes() {
    for (int i = 0; i < TRIES; i++) {
      long step = (long) Math.pow(10, random.nextInt(7));
      long micros = (random.nextLong() >> random.nextInt(12)) / step * step;
      LocalDateTime time =
          LocalDateTime.ofInstant(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), ZoneOffset.UTC);
      assertThat(text(out -> JsonText.timestamp(micros, out)))
          .isEqualTo(time.toLocalDate() + " " + ISO_LOCAL_TIME.format(time));
    }
  }

  @Test
  void escapesAreJacksonsForEveryCharacterAtEveryPlaceInAWord() {
    for (char c = 0; c < 0x110; c++) {
      for (int before = 0; before < 18; before++) {
        String value = "a".repeat(before) + c + "b".repeat(random.nextInt(10));
        byte[] bytes = ("\"" + value + "\n".repeat(random.nextInt(2))).getBytes(UTF_8);
        ByteBuilder out = new ByteBuilder(0);
        assertThat(JsonText.escaped(bytes, 1, value.getBytes(UTF_8).length, out))
            .isEqualTo(c < 0x80);
        assertThat(out.toArray()).isEqualTo(JsonStringEncoder.getInstance().quoteAsUTF8(value));
      }
    }
  }

  private static String text(Consumer<ByteBuilder> writer) {
    ByteBuilder out = new ByteBuilder(0);
    writer.accept(out);
    return new String(out.toArray(), UTF_8);
  }
}
