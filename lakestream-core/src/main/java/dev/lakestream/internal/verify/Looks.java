package dev.lakestream.internal.verify;

import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs checks, and believes a finding only if it is there at every look for some seconds. Others
 * may be writing, a read may be stale, and a check may not write to prove otherwise.
 */
final class Looks {
  private static final int FURTHER_LOOKS = 7;
  private static final long FIRST_PAUSE_MILLIS = 25;

  /** Each may hold a WAL section, or some column chunks, in memory. */
  static final int CHECKS_AT_ONCE = 8;

  // Suspects wait together, so that they share the pauses.
  private static final int MOST_SUSPECTS = 1000;

  /** Reads all that it judges anew on each call. */
  interface Check extends Supplier<List<Finding>> {}

  private record Suspect(Check check, boolean isParallel, List<Finding> findings) {}

  private final Storage storage;
  private final Map<Finding.Identity, Finding> damage = new LinkedHashMap<>();
  private final Map<Finding.Identity, Finding> warnings = new LinkedHashMap<>();
  private List<Suspect> suspects = new ArrayList<>();
  private long unlistedDamage;
  private long unlistedWarnings;

  Looks(Storage storage) {
    this.storage = storage;
  }

  void run(Check check) {
    note(new Suspect(check, false, check.get()));
  }

  /** The checks must not wait for the storage's executor themselves. */
  void runInParallel(List<Check> checks) {
    inParallel(checks, check -> new Suspect(check, true, check.get())).forEach(this::note);
  }

  private <T> List<Suspect> inParallel(List<T> items, Function<T, Suspect> look) {
    List<Suspect> results = new ArrayList<>();
    for (int from = 0; from < items.size(); from += CHECKS_AT_ONCE) {
      results.addAll(
          storage.inParallel(
              items.subList(from, Math.min(from + CHECKS_AT_ONCE, items.size())), look));
    }
    return results;
  }

  private void note(Suspect suspect) {
    if (!suspect.findings().isEmpty()) {
      suspects.add(suspect);
    }
    if (suspects.size() == MOST_SUSPECTS) {
      settle();
    }
  }

  /** Looks again at all that is suspected. Returns whether any damage is certain so far. */
  boolean settle() {
    for (int look = 0; look < FURTHER_LOOKS && !suspects.isEmpty(); look++) {
      storage.pause(FIRST_PAUSE_MILLIS << look);
      suspects =
          Stream.concat(
                  suspects.stream().filter(suspect -> !suspect.isParallel()).map(Looks::lookAgain),
                  inParallel(
                      suspects.stream().filter(Suspect::isParallel).toList(), Looks::lookAgain)
                      .stream())
              .filter(suspect -> !suspect.findings().isEmpty())
              .toList();
    }
    suspects.forEach(suspect -> suspect.findings().forEach(this::believe));
    suspects = new ArrayList<>();
    return !damage.isEmpty();
  }

  private static Suspect lookAgain(Suspect suspect) {
    Set<Finding.Identity> before =
        suspect.findings().stream().map(Finding::identity).collect(Collectors.toSet());
    return new Suspect(
        suspect.check(),
        suspect.isParallel(),
        suspect.check().get().stream().filter(found -> before.contains(found.identity())).toList());
  }

  private void believe(Finding finding) {
    Map<Finding.Identity, Finding> listed = finding.fault().isDamage() ? damage : warnings;
    if (listed.size() < Report.MOST_LISTED) {
      listed.putIfAbsent(finding.identity(), finding);
    } else if (finding.fault().isDamage()) {
      unlistedDamage++;
    } else {
      unlistedWarnings++;
    }
  }

  Report finish(long streams, long objects) {
    settle();
    return new Report(
        Stream.concat(damage.values().stream(), warnings.values().stream()).toList(),
        damage.size() + unlistedDamage,
        warnings.size() + unlistedWarnings,
        streams,
        objects);
  }
}
