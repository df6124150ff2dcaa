package dev.lakestream.internal.iceberg;

import java.util.Map;
import java.util.WeakHashMap;

/**
 * Passes a live object to a class that Iceberg creates by name and gives only text properties. It
 * keeps nothing alive.
 */
final class Handover<T> {
  private final String property;
  private final Map<T, String> tickets = new WeakHashMap<>();
  private long issued;

  Handover(String property) {
    this.property = property;
  }

  synchronized void offer(T value, Map<String, String> properties) {
    properties.put(property, tickets.computeIfAbsent(value, unused -> Long.toString(++issued)));
  }

  synchronized T find(Map<String, String> properties) {
    return tickets.entrySet().stream()
        .filter(ticket -> ticket.getValue().equals(properties.get(property)))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("Only Lakestream can set up " + property))
        .getKey();
  }
}
