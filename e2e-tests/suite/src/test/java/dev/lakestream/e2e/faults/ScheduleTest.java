package dev.lakestream.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.e2e.faults.Schedule.Fault;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private static final List<Kind> ALL = List.of(Kind.values());

  @Test
  void aLongRunHasEachKindSeveralTimesAndOverlapsOnlyOnDifferentParts() {
    List<List<Fault>> rounds = Schedule.draw(ALL, 200, 0.4, 7);
    List<List<Kind>> kinds =
        rounds.stream().map(round -> round.stream().map(Fault::kind).toList()).toList();

    assertThat(rounds)
        .isEqualTo(Schedule.draw(ALL, 200, 0.4, 7))
        .isNotEqualTo(Schedule.draw(ALL, 200, 0.4, 8));
    assertThat(rounds.stream().flatMap(List::stream)).hasSize(200);
    assertThat(kinds).anyMatch(round -> round.size() > 1);
    for (Kind kind : ALL) {
      assertThat(kinds)
          .contains(List.of(kind))
          .filteredOn(round -> round.contains(kind))
          .hasSizeGreaterThanOrEqualTo(4)
          .allMatch(round -> round.stream().filter(other -> !other.canOverlap(kind)).count() == 1);
    }
  }
}
