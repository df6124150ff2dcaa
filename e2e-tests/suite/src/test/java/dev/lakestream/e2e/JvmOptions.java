package dev.lakestream.e2e;

import dev.lakestream.testing.JavaProcess;

/** Options for JVMs that live for seconds or minutes, so that it is their start that counts. */
public final class JvmOptions {
  /** For tests of whether the bundles link, which need the bytecode verifier. */
  public static final String QUICK = String.join(" ", JavaProcess.TUNING);

  public static final String UNVERIFIED =
      QUICK + " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

  private JvmOptions() {}
}
