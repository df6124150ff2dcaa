package dev.lakestream.internal.registry;

import static dev.lakestream.testing.StubRegistry.avroRecord;
import static dev.lakestream.testing.StubRegistry.framed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SubjectEvolutionTest extends RegistryTest {
  @Test
  void twoVersionsShareABatchAndAFileAndReplayWithTheRegistryDown() {
    String nested = "{'name':'in','type':{'type':'record','name':'In','fields':[%s]}}";
    int old =
        registry.registerAvro(
            SUBJECT,
            ID + ",{'name':'gone','type':'int'}," + nested.formatted("{'name':'a','type':'int'}"));
    StreamDescriptor planned = create();
    int next =
        registry.registerAvro(
            SUBJECT,
            nested.formatted("{'name':'b','aliases':['a'],'type':'long'},{'name':'c','type':'int'}")
                + ",{'name':'id','type':['null','long']}");
    byte[][] values = {
      framed(old, 2, 18, 4), framed(next, 6, 8, 2, 10), null, framed(old, 12, 18, 14)
    };
    write(planned, values);

    compact(planned);
    registry.failWith(503);

    StreamDescriptor stream = stored(planned);
    assertThat(columns(stream)).isEqualTo("in ROW<b BIGINT NOT NULL, c INT> NOT NULL, id BIGINT");
    assertThat(read(stream))
        .containsExactly("[[2, null], 1]", "[[3, 4], 5]", "[null, null]", "[[7, null], 6]");
    assertThat(replay(planned)).containsExactly(values);
    assertThat(warehouse.indexRecords(stream, 0)).hasSize(1);
    assertThat(warehouse.tableColumn("s", "id")).containsExactly(1L, 5L, null, 6L);
    assertThat(warehouse.tableColumn("s", "_stream_raw")).containsOnlyNulls();
  }

  @Test
  void versionsArriveWhileAWriterACompactionAndAReaderRun() {
    registry.registerAvro(SUBJECT, ID);
    StreamDescriptor planned = create();
    List<byte[]> values = new ArrayList<>();
    CompletableFuture<Void> writing =
        CompletableFuture.runAsync(
            () -> {
              for (int n = 0; n < 6; n++) {
                int id = registry.registerAvro(SUBJECT, ID + ",{'name':'f" + n + "','type':'int'}");
                values.add(framed(id, 2 * n, 2));
                write(planned, values.get(n));
              }
            },
            task -> new Thread(task).start());
    CompletableFuture<Void> reading =
        CompletableFuture.runAsync(
            () -> {
              while (!writing.isDone()) {
                assertThat(read(planned)).allMatch(row -> row.matches("\\[\\d]"));
              }
            },
            task -> new Thread(task).start());
    while (!writing.isDone()) {
      compact(planned);
    }
    CompletableFuture.allOf(writing, reading).join();
    compact(planned);

    assertThat(stored(planned).schemas()).hasSize(7);
    assertThat(warehouse.tableColumn("s", "id")).containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5);
    assertThat(replay(planned)).containsExactlyElementsOf(values);
  }

  @Test
  void protobufFieldsAreKnownByNumberAndTheirMessageByName() {
    String header = "syntax = \"proto3\"; ";
    int old =
        registry.register(SUBJECT, "PROTOBUF", header + "message M { int32 a = 1; int32 b = 2; }");
    StreamDescriptor created = create();
    int next =
        registry.register(
            SUBJECT, "PROTOBUF", header + "message N {} message M { int64 c = 1; int32 b = 3; }");
    byte[][] values = {
      framed(old, 0, 8, 1, 16, 2), framed(old, 2, 0, 8, 3), framed(next, 2, 2, 8, 4, 24, 5)
    };
    write(created, values);
    StreamDescriptor stream = load(created);

    compact(stream);

    assertThat(columns(stream)).startsWith("c BIGINT");
    assertThat(read(stream)).containsExactly("[1, null]", "[3, null]", "[4, 5]");
    assertThat(replay(stream)).containsExactly(values);
  }

  @Test
  void aDroppedFieldComesBackAsItselfUnlessItsTypeHasChanged() {
    String both = ID + ",{'name':'n','type':'int'}";
    int first = registry.registerAvro(SUBJECT, both);
    StreamDescriptor stream = create();
    write(stream, framed(first, 2, 4));
    registry.registerAvro(SUBJECT, ID);
    assertThat(read(load(stream))).containsExactly("[1]");

    assertThat(registry.registerAvro(SUBJECT, both)).isEqualTo(first);
    assertThat(read(load(stream))).containsExactly("[1, 2]");

    registry.registerAvro(SUBJECT, ID);
    registry.registerAvro(SUBJECT, ID + ",{'name':'n','type':'string'}");
    assertThat(columns(load(stream))).endsWith("n STRING");
    assertThat(read(load(stream))).containsExactly("[1, null]");
  }

  @Test
  void recordsUnderARefusedVersionAreDeadLettersAndLaterVersionsGoOn() {
    registry.registerAvro(SUBJECT, ID);
    StreamDescriptor stream = create();
    int text = registry.registerAvro(SUBJECT, "{'name':'id','type':'string'}");
    int json = registry.register(SUBJECT, "JSON", "{}");
    int wide = registry.registerAvro(SUBJECT, "{'name':'id','type':'long'}");
    int foreign = registry.registerAvro("other", "{'name':'x','type':'int'}");
    byte[][] values = {
      framed(text, 0), framed(json), framed(wide, 2), framed(foreign, 2), {'{', '}'}, {}
    };
    write(stream, values);

    List<String> before = read(stream);
    compact(stream);

    assertThat(before)
        .satisfiesExactly(
            row -> assertThat(row).isEqualTo("[1]"),
            why -> assertThat(why).contains("0: ", "version 2", "'id' from INT to STRING"),
            why -> assertThat(why).contains("1: ", "version 3", "format is json"),
            why -> assertThat(why).contains("3: ", foreign + " was not in subject 's-value'"),
            why -> assertThat(why).contains("4: ", "framing"),
            why -> assertThat(why).contains("5: ", "framing"));
    assertThat(read(stream)).isEqualTo(before);
    assertThat(warehouse.tableColumn("s_dlt", "reason")).hasSize(5);
    assertThat(replay(stream)).containsExactly(values);
  }

  @Test
  void anIdThatIsRegisteredLaterDoesNotReviveEarlierRecords() {
    registry.registerAvro(SUBJECT, ID);
    StreamDescriptor planned = create();
    String wide = "{'name':'id','type':'long'}";
    int id = registry.registerAvro("other", wide);
    write(planned, framed(id, 2));
    List<String> letter = read(planned);

    registry.registerAvro(SUBJECT, wide);
    write(planned, framed(id, 4));

    assertThat(letter).singleElement().asString().contains("was not in subject");
    assertThat(read(load(planned))).containsExactly("[2]", letter.get(0));
    compact(planned);
    assertThat(read(planned)).containsExactly("[2]", letter.get(0));
  }

  @Test
  void aFloodOfUnknownIdsCostsAFewRequestsOnce() {
    registry.registerAvro(SUBJECT, ID);
    StreamDescriptor planned = create();
    for (int batch = 1; batch <= 5; batch++) {
      int from = batch * 1000;
      write(
          planned,
          IntStream.range(from, from + 200).mapToObj(id -> framed(-id, 2)).toArray(byte[][]::new));
    }
    int before = registry.requestCount();

    assertThat(read(planned)).hasSize(1000);
    compact(planned);

    assertThat(registry.requestCount() - before).isEqualTo(4);
    assertThat(warehouse.tableColumn("s_dlt", "reason")).hasSize(1000);
  }

  @Test
  void deletedVersionsStayReadableAndANumberMayBeUsedAgain() {
    int first = registry.registerAvro(SUBJECT, ID);
    StreamDescriptor planned = create();
    int second = registry.registerAvro(SUBJECT, ID + ",{'name':'a','type':'int'}");
    registry.softDelete(SUBJECT, 2);
    write(planned, framed(first, 2), framed(second, 4, 0));
    assertThat(read(planned)).containsExactly("[1]", "[2]");

    registry.deletePermanently(SUBJECT);
    int anew = registry.registerAvro(SUBJECT, ID + ",{'name':'b','type':'int'}");
    write(planned, framed(anew, 6, 8));

    assertThat(read(planned)).containsExactly("[1]", "[2]", "[3]");
    assertThat(read(stored(planned))).containsExactly("[1, null]", "[2, null]", "[3, 4]");
  }

  @Test
  void aVersionThatWouldOverfillTheStreamsRecordIsRefused() {
    registry.registerAvro(SUBJECT, ID);
    StreamDescriptor stream = create();
    int huge = registry.register(SUBJECT, "AVRO", avroRecord(ID) + " ".repeat(3 << 20));
    write(stream, framed(huge, 2));

    assertThat(read(stream)).singleElement().asString().contains("limit of 2 MiB");
    assertThat(stored(stream).subject().texts()).hasSize(1);
  }
}
