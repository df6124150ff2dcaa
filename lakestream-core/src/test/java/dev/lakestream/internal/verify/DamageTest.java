package dev.lakestream.internal.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.operate.Procedure;
import dev.lakestream.internal.operate.Procedures;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.testing.WarehouseTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;

/** Ways to plant damage, to see its findings, and to run the repairs that they name. */
@Timeout(180)
abstract class DamageTest extends WarehouseTest {
  private static final Pattern CALL = Pattern.compile("CALL sys\\.(\\w+)\\((.*)\\)");
  private static final Pattern ARGUMENT = Pattern.compile("(\\w+) => (?:'((?:[^']|'')*)'|(\\w+))");

  StreamDescriptor stream;

  void create(String formats) {
    stream = warehouse.create("events", "id INT", "partitions", "2", "table.formats", formats);
  }

  /** Writes one WAL object to partition 0. A negative id makes a dead letter. */
  void write(int... ids) {
    warehouse.write(
        stream,
        0,
        IntStream.of(ids)
            .mapToObj(id -> id < 0 ? "bad" + id : "{\"id\":" + id + "}")
            .toArray(String[]::new));
  }

  void compact() {
    warehouse.sound().materializer().compactAll(stream);
  }

  /** Commits to the journal, which nothing follows. */
  void compactUnapplied() {
    new Materializer(warehouse.storage(), List.of()).compactAll(stream);
  }

  /** Partition 0 from its first offset. */
  List<Integer> ids() {
    long first = TrimMarks.fetch(warehouse.storage(), stream.log(0));
    return warehouse.api().log(stream.id(), 0).read(first, Integer.MAX_VALUE).stream()
        .map(
            record -> Integer.parseInt(new String(record.value(), UTF_8).replaceAll("[^-0-9]", "")))
        .toList();
  }

  MetadataStore metadata() {
    return warehouse.storage().metadata();
  }

  Journal journal() {
    return new Journal(warehouse.storage(), stream.ref());
  }

  Path lastEntry() {
    return path(journal().findLastKey().orElseThrow());
  }

  IndexRecord recordAt(long offset) {
    return warehouse.index(stream, 0).find(offset).orElseThrow();
  }

  /** The WAL object or data file that holds the offset. */
  Path objectAt(long offset) {
    IndexRecord record = recordAt(offset);
    return path(record.isWal() ? WalSection.objectKey(record.location()) : record.location());
  }

  Path path(String key) {
    return warehouse.folder.resolve(key);
  }

  static void edit(Path file, UnaryOperator<byte[]> change) throws IOException {
    Files.write(file, change.apply(Files.readAllBytes(file)));
  }

  /** A negative position counts from the end. */
  static void flip(Path file, int position) throws IOException {
    edit(
        file,
        bytes -> {
          bytes[Math.floorMod(position, bytes.length)] ^= 1;
          return bytes;
        });
  }

  void garble(Key key) {
    metadata().put(key, "garbage".getBytes(UTF_8));
  }

  List<Finding> verify() {
    return warehouse.sound().verifier().verify().findings();
  }

  List<Finding> verifyQuickly() {
    return warehouse
        .sound()
        .verifier()
        .verify(Verifier.ALL_STREAMS, Verifier.Depth.QUICK)
        .findings();
  }

  Finding only(Fault fault) {
    List<Finding> findings = verify();
    assertThat(findings).extracting(Finding::fault).as(findings::toString).containsExactly(fault);
    return findings.get(0);
  }

  Finding only(Fault fault, long startOffset, long endOffset) {
    Finding finding = only(fault);
    assertThat(finding.place().at(""))
        .isEqualTo(Place.of(stream.log(0), startOffset, endOffset).at(""));
    return finding;
  }

  /** Runs the call that the finding names, which must be of that procedure and must suffice. */
  void repair(Finding finding, String procedure) {
    assertThat(finding.repair().call()).startsWith("CALL sys." + procedure + "(");
    run(finding.repair().call());
    assertThat(verify()).isEmpty();
  }

  List<String> run(String statement) {
    Matcher call = CALL.matcher(statement);
    assertThat(call.matches()).as(statement).isTrue();
    Map<String, String> given = new HashMap<>();
    ARGUMENT
        .matcher(call.group(2))
        .results()
        .forEach(
            match ->
                given.put(
                    match.group(1),
                    match.group(2) == null ? match.group(3) : match.group(2).replace("''", "'")));
    Procedure procedure = Procedures.find("sys", call.group(1)).orElseThrow();
    List<Object> arguments = new ArrayList<>();
    procedure
        .parameters()
        .forEach(parameter -> arguments.add(typed(parameter, given.remove(parameter.name()))));
    assertThat(given).isEmpty();
    return procedure.call(warehouse.sound(), arguments).stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(row::get)
                    .map(String::valueOf)
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  private static Object typed(Column parameter, String text) {
    return text == null
        ? null
        : switch (parameter.type().kind()) {
          case INT -> (Object) Integer.valueOf(text);
          case BIGINT -> Long.valueOf(text);
          case BOOLEAN -> Boolean.valueOf(text);
          default -> text;
        };
  }
}
