package dev.lakestream.e2e.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Message;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.e2e.Command;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The checker can fail: it finds damage that is planted in real streams and tables. */
class CheckerIT {
  private static final int COUNT = 60;

  @TempDir Path folder;
  private Lake lake;
  private Checker checker;

  @Test
  @Timeout(300)
  void eachKindOfDamageIsNamedInEachViewThatHasIt() throws Exception {
    try (Lake opened = new Lake(folder.resolve("warehouse").toString())) {
      lake = opened;
      checker = new Checker(folder.resolve("check"));
      plant("sound", null, records -> {});
      plant("lost", null, records -> records.remove(17));
      plant("doubled", null, records -> records.add(18, record(17, 17)));
      plant("swapped", null, records -> Collections.swap(records, 17, 29));
      plant("altered", null, records -> records.set(17, record(17, 18)));
      // Lanes may mix in any way, but not in a copy.
      plant("copy", StreamId.parse("sound"), records -> records.sort(CheckerIT::byLane));
      StreamId behind = write("behind", records -> records.remove(COUNT - 1));
      try (StreamWriter writer = lake.streams.openWriter(behind)) {
        var unused = writer.write(record(COUNT - 1, COUNT - 1));
      }
      checker.add(lake, new Checker.Expected(behind, COUNT, true, null, null));

      Command.Outcome outcome = checker.check();

      assertThat(outcome.exitCode()).as(outcome.err()).isOne();
      for (String view : List.of("stream", "iceberg", "delta")) {
        assertThat(outcome.out().replace("default.", "").replace(", " + view + ":", ":").lines())
            .as(outcome.err())
            .contains(
                "sound: 60 records, right",
                "lost: 59 records, WRONG: 1 lost, from id 17 to 17",
                "doubled: 61 records, WRONG: 1 doubled, from id 17 to 17",
                "swapped: 60 records, WRONG: 1 reordered, from id 17 to 17",
                "altered: 60 records, WRONG: 1 altered, from id 17 to 17",
                "copy: 60 records, WRONG: not in the order of sound");
      }
      assertThat(outcome.out())
          .contains(
              "behind, stream: 60 records, right",
              "behind, iceberg: 59 records, WRONG: 1 lost, from id 59 to 59; not what",
              "behind, delta: 59 records, WRONG: 1 lost, from id 59 to 59; not what");
    }
  }

  private void plant(String name, StreamId copyOf, Consumer<List<Message>> damage)
      throws IOException {
    checker.add(lake, new Checker.Expected(write(name, damage), COUNT, true, copyOf, null));
  }

  private StreamId write(String name, Consumer<List<Message>> damage) {
    StreamId stream = StreamId.parse(name);
    lake.create(stream);
    List<Message> records =
        new ArrayList<>(IntStream.range(0, COUNT).mapToObj(id -> record(id, id)).toList());
    damage.accept(records);
    try (StreamWriter writer = lake.streams.openWriter(stream)) {
      for (Message record : records) {
        var unused = writer.write(record);
      }
    }
    lake.compact(stream);
    return stream;
  }

  private static Message record(int id, int noteOf) {
    String value = "{\"id\":" + id + ",\"note\":\"n" + noteOf * 7919 % 10007 + "\"}";
    return Message.of(Integer.toString(id % 12).getBytes(UTF_8), value.getBytes(UTF_8));
  }

  private static int byLane(Message one, Message other) {
    return Arrays.compare(one.key(), other.key());
  }
}
