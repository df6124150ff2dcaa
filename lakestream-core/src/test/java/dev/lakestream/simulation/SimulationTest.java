package dev.lakestream.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.simulation.stores.Fault;
import dev.lakestream.testing.JavaProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(600)
class SimulationTest {
  @Test
  void everyInvariantHoldsUnderEveryKindOfFault() {
    LongStream withRealTables = Scenario.REAL_TABLES.seeds().limit(3);
    Seeds seeds =
        Seeds.run(
            LongStream.concat(LongStream.range(1, 100), withRealTables), (soFar, outcome) -> {});

    assertThat(seeds.failures()).as("Replay one with e2e-tests/simulate replay SEED").isEmpty();
    assertThat(seeds.faults()).containsOnlyKeys(Fault.values());
    assertThat(seeds.records()).isGreaterThan(10 * seeds.count());
  }

  @Test
  void aSeedTakesTheSameStepsInAnotherProcess() throws Exception {
    Process other =
        JavaProcess.of(Simulate.class, "replay", "7")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    List<String> lines = other.inputReader(UTF_8).lines().toList();
    List<String> here = new ArrayList<>();
    here.add(Simulation.run(7, here::add).toString());

    assertThat(lines).hasSizeGreaterThan(100).isEqualTo(here);
  }

  @Test
  void eachSafeguardCanStillBeRemoved() {
    assertThat(Safeguard.all())
        .isNotEmpty()
        .allSatisfy(safeguard -> assertThat(safeguard.editedSources()).isNotEmpty());
  }

  @Test
  void noticesWhenSecondCopiesCount() {
    Safeguard firstCopyWins =
        Safeguard.all().stream()
            .filter(safeguard -> safeguard.name().equals("The first copy wins"))
            .findFirst()
            .orElseThrow();

    assertThat(Mutant.findFirstFailure(firstCopyWins, 500).orElseThrow()).endsWith("none doubled");
  }
}
