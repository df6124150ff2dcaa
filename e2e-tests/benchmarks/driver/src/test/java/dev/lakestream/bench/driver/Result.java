package dev.lakestream.bench.driver;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A case's figures. A number that it lacks is NaN.
 *
 * @param against what {@code peer} is the figure of
 * @param ratio above 1 if ours is the better
 * @param goal the ratio to reach
 */
record Result(
    String name,
    String unit,
    double ours,
    double peer,
    String against,
    double ratio,
    double goal,
    Map<String, Object> details) {
  static Result of(String unit, double ours) {
    return new Result("", unit, ours, Double.NaN, "", Double.NaN, Double.NaN, Map.of());
  }

  Result named(String newName) {
    return new Result(newName, unit, ours, peer, against, ratio, goal, details);
  }

  Result toBeBelow(String what, double theirs) {
    return new Result(name, unit, ours, theirs, what, theirs / ours, goal, details);
  }

  Result toBeAbove(String what, double theirs) {
    return new Result(name, unit, ours, theirs, what, ours / theirs, goal, details);
  }

  Result withGoal(double newGoal) {
    return new Result(name, unit, ours, peer, against, ratio, newGoal, details);
  }

  Result with(String detail, Object value) {
    Map<String, Object> more = new LinkedHashMap<>(details);
    more.put(detail, value);
    return new Result(name, unit, ours, peer, against, ratio, goal, more);
  }
}
