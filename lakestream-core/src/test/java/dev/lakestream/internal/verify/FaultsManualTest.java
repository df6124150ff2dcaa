package dev.lakestream.internal.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FaultsManualTest {
  @Test
  void everyKindOfFindingIsDescribedAsTheCodeHasIt() throws IOException {
    assertThat(Files.readString(Path.of(System.getProperty("project.root"), "docs/operations.md")))
        .containsSubsequence(
            Stream.of(Fault.values())
                .map(
                    fault ->
                        "| `%s` | %s | %s |"
                            .formatted(fault.label(), fault.severity(), fault.description()))
                .toList());
  }
}
