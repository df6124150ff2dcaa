package dev.lakestream.internal.module;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.module.internal.ModuleException;
import java.util.function.Supplier;

/** Calls into a module that {@link OptionalModule#require} has found. */
public final class ModuleCalls {
  private ModuleCalls() {}

  public static <T> T newProvider(OptionalModule module, Class<T> type) {
    try {
      return Class.forName(module.providerName()).asSubclass(type).getConstructor().newInstance();
    } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
      throw INVALID.error(
          e,
          "Cannot load %s: %s. Use the module of this release, and keep only one copy of it and of lakestream-module-spi on the class path.",
          module.providerName(),
          e);
    }
  }

  public static <T> T call(Supplier<T> step) {
    try {
      return step.get();
    } catch (ModuleException e) {
      throw LakestreamException.Kind.valueOf(e.kind().name()).error(e, "%s", e.getMessage());
    }
  }

  public static void run(Runnable step) {
    call(
        () -> {
          step.run();
          return true;
        });
  }
}
