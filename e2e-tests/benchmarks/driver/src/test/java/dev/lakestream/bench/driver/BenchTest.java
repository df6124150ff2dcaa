package dev.lakestream.bench.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.bench.Digest;
import dev.lakestream.bench.Orders;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The command line, the report and the checks. Nothing here is timed. */
@Timeout(120)
class BenchTest {
  private static final List<Case> CASES =
      List.of(
          new Case(
              "kafka",
              "cheap",
              lab ->
                  Result.of("CPU-s", 1.23456)
                      .toBeBelow("Kafka", 3.7)
                      .withGoal(2)
                      .with("records", 6_000_000L)),
          new Case(
              "kafka",
              "slow",
              lab ->
                  Result.of("records/s", 1_234_567).toBeAbove("no delay", 2_469_134).withGoal(0.8)),
          new Case("other", "alone", lab -> Result.of("requests", lab.settings.runs)),
          new Case(
              "other",
              "wrong",
              lab -> {
                Events.first(10).checkDigest(Digest.WHOLE, Digest.EMPTY);
                return Result.of("s", 1);
              }));

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @Test
  void printsATableOfTheDefaultCases() {
    assertThat(run()).isZero();
    assertThat(out.toString().lines())
        .containsExactly(
            "| case  | unit      | ours    | peer    | against  | ratio | goal       | details |",
            "| ---   | ---       | --:     | --:     | ---      | --:   | --:        | --- |",
            "| cheap | CPU-s     | 1.23    | 3.7     | Kafka    | 3     | 2          | records 6000000 |",
            "| slow  | records/s | 1230000 | 2470000 | no delay | 0.5   | 0.8 missed |  |");
  }

  @Test
  void printsOnlyJsonAndNoFigureOfACaseThatFailsItsCheck() {
    assertThat(run("--json", "--runs", "5", "other", "cheap")).isEqualTo(1);
    assertThat(out.toString().replace('"', '\'').lines())
        .containsExactly(
            "{'case':'cheap','ours':1.235,'peer':3.7,'ratio':2.997,'unit':'CPU-s','against':'Kafka','goal':2,'records':6000000}",
            "{'case':'alone','ours':5,'peer':null,'ratio':null,'unit':'requests','against':'','goal':null}");
    assertThat(err.toString()).contains("Case wrong failed", "The records' digest should be");
  }

  @Test
  void refusesWrongArguments() {
    Map.of(
            "nope",
            "no case or group 'nope'",
            "--fast",
            "Unknown option: '--fast'",
            "--runs=0",
            "--runs must be",
            "--scale=NaN",
            "--scale must be",
            "--heap=1",
            "--heap must be",
            "--stores=gcs",
            "'--stores'")
        .forEach(
            (argument, message) -> {
              assertThat(run(argument)).isEqualTo(2);
              assertThat(err.toString()).contains(message);
            });
    assertThat(out.toString()).isEmpty();
  }

  @Test
  void checksNoticeALostDoubledOrChangedRecord() {
    Events events = Events.first(3);
    byte[] changed = Orders.json(2);
    changed[changed.length - 3]++;
    events.checkDigest(Digest.WHOLE, digest(Orders.json(2), Orders.json(0), Orders.json(1)));
    for (Digest wrong :
        List.of(
            digest(Orders.json(0), Orders.json(1)),
            digest(Orders.json(0), Orders.json(1), Orders.json(1)),
            digest(Orders.json(0), Orders.json(1), changed))) {
      assertThatThrownBy(() -> events.checkDigest(Digest.WHOLE, wrong))
          .hasMessageContaining("digest should be");
    }
    assertThatThrownBy(() -> events.checkSums(Orders.amountsByRegion(2)))
        .hasMessageContaining("amount of each region");
  }

  @Test
  void readsBackWhatItLoadsAndCountsIndexRecords() throws Exception {
    Events events = new Events(16, 5, false, false);
    try (Site site = new Site(null, Settings.Stores.EMBEDDED, null, Stack.PARTITIONS)) {
      site.loadOneByOne(events);
      assertThat(site.countIndexRecords()).isEqualTo(16);
      assertThat(site.readBack()).isEqualTo(events.digest(Digest.WHOLE));
      assertThat(site.logBytes()).isPositive();
    }
  }

  @Test
  void takesMediansAndPercentiles() {
    Events events = Events.first(2_000_000);
    Cost median =
        Cost.median(
            LongStream.of(9, 1, 4)
                .mapToObj(seconds -> new Cost(events, Map.of(Cost.JOB, (double) seconds)))
                .toList());
    assertThat(median.perMillion(Cost.JOB)).isEqualTo(2);
    double[] hundred = LongStream.rangeClosed(1, 100).asDoubleStream().toArray();
    assertThat(Delays.percentile(hundred, 99)).isEqualTo(99);
  }

  private int run(String... arguments) {
    return Bench.run(CASES, new PrintWriter(out, true), new PrintWriter(err, true), arguments);
  }

  private static Digest digest(byte[]... records) {
    Digest.Builder digest = new Digest.Builder(Digest.WHOLE);
    List.of(records).forEach(digest::add);
    return digest.build();
  }
}
