package dev.lakestream.mirror;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.testing.OptionTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

class MirrorJobTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --namespace a.b                               | namespace name 'a.b'
          --rename a=b_dlt                              | dead-letter
          --stream-option partitions=3                  | keeps the partition
          --stream-option primary-key=id                | keeps the partition
          --stream-option format=json                   | no columns
          --stream-option retention=soon                | option 'retention'
          --stream-option colour=red                    | Unknown option 'colour'
          --commit-interval 0s                          | above 0
          --retry-for 5                                 | with its unit
          --kafka-option isolation.level=read_uncommitted | needs it to be read_committed
          --kafka-option auto.offset.reset=earliest     | needs it to be none
          --kafka-option group.id=billing               | joins no group
          --kafka-option interceptor.classes=Mine       | bytes as they are
          --kafka-option hunter2                        | KEY=VALUE
          --kafka-config nowhere.properties             | nowhere.properties
          """)
  void badArgumentsAreRefusedBeforeAnythingStarts(String arguments, String message) {
    String line = "--bootstrap-servers 127.0.0.1:1 --topics t " + arguments;

    assertFails(INVALID, () -> MirrorJob.parse(line.split(" ")).settings(), message);
  }

  @Test
  void theClusterMustBeGiven() {
    assertFails(INVALID, () -> MirrorJob.parse("--topics", "t").settings(), "--bootstrap-servers");
  }

  @Test
  void theManualListsEveryOption() throws IOException {
    List<String> common = List.of("--warehouse", "--metadata", "--option", "--help");
    OptionTable.check(
        Manual.PAGE,
        "mirror",
        new CommandLine(new MirrorJob())
            .getCommandSpec().options().stream()
                .filter(option -> !common.contains(option.longestName()))
                .map(MirrorJobTest::toRow)
                .toList());
  }

  private static OptionTable.Row toRow(OptionSpec option) {
    boolean isFlag = option.type() == boolean.class;
    Object initial = option.initialValue();
    return new OptionTable.Row(
        option.longestName() + (isFlag ? "" : " " + option.paramLabel()),
        isFlag || option.isMultiValue() || initial == null ? "" : initial.toString(),
        option.description()[0]);
  }

  @Test
  void theManualsCommandsAreAccepted(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("kafka.properties"), Manual.block("properties"));

    assertThat(Manual.blocks("sh"))
        .hasSize(3)
        .allSatisfy(
            command -> {
              String[] arguments =
                  command
                      .replaceFirst("(?s).*?(mirror|\\.jar) (?=[\\\\\\s]*--)", "")
                      .replace("kafka.properties", file.toString())
                      .replaceAll("'|\\\\\n", "")
                      .strip()
                      .split("\\s+");
              assertThat(MirrorJob.parse(arguments).settings().topics().asMatchPredicate())
                  .accepts("orders");
            });
  }
}
