package dev.lakestream.internal.operate;

import java.util.List;
import java.util.Optional;

/** Every procedure. */
public final class Procedures {
  /** Where SQL finds them. It is no namespace of the warehouse, though one may share its name. */
  public static final String NAMESPACE = "sys";

  public static final List<Procedure> ALL =
      List.of(
          TrimStream.PROCEDURE,
          CursorProcedures.RESET,
          CursorProcedures.DELETE,
          AbortStaging.PROCEDURE,
          RebuildTable.PROCEDURE,
          ReplayDeadLetters.PROCEDURE,
          Verify.PROCEDURE,
          RepairProcedures.REPAIR,
          RepairProcedures.DISCARD);

  private Procedures() {}

  public static List<Procedure> list(String namespace) {
    return namespace.equalsIgnoreCase(NAMESPACE) ? ALL : List.of();
  }

  public static Optional<Procedure> find(String namespace, String name) {
    return list(namespace).stream().filter(found -> found.name().equalsIgnoreCase(name)).findAny();
  }
}
