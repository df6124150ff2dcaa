package dev.lakestream.simulation.model;

import java.util.ArrayList;
import java.util.List;

/** One writing of an {@link Input}. */
public final class Attempt {
  final Input input;
  final List<Sent> records = new ArrayList<>();
  boolean mayShow;

  Attempt(Input input) {
    this.input = input;
  }

  public Input input() {
    return input;
  }
}
