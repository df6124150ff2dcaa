package dev.lakestream.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Runs one command as a process: its streams, its log file and its exit code. */
public final class Program {
  private static final int FAILED = 1;
  private static final int BAD_ARGUMENTS = 2;

  private final Path log;
  private final Path scratch;
  private volatile boolean keepLog = System.getProperty("lakestream.log.level") != null;

  /** A command, whose fields picocli fills from the arguments. */
  public interface Command {
    /** Only what is written to {@code out} reaches stdout. */
    void run(Writer out) throws Exception;
  }

  /** This must come before anything logs or loads an engine. */
  private Program() throws IOException {
    log = Files.createTempFile("lakestream-", ".log");
    System.setProperty("lakestream.log", log.toString());
    // The engines leave temporary files behind, some of them large.
    scratch = Files.createTempDirectory("lakestream-");
    System.setProperty("java.io.tmpdir", scratch.toString());
    Runtime.getRuntime().addShutdownHook(new Thread(this::cleanUp));
  }

  /** Runs the command that the first argument names, and exits. */
  public static void main(String[] args, Map<String, Supplier<Command>> commands, Causes causes)
      throws IOException {
    PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    System.setErr(err);
    System.setOut(err);
    Program program = new Program();
    // The engines' threads would keep the process alive.
    System.exit(program.run(args, commands, causes, err));
  }

  private int run(
      String[] args, Map<String, Supplier<Command>> commands, Causes causes, PrintStream err) {
    try (Writer out =
        new BufferedWriter(
            new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8))) {
      parse(args, commands).run(out);
      return 0;
    } catch (ParameterException e) {
      err.println("Error: " + Causes.oneLine(String.valueOf(e.getMessage())) + " (see --help)");
      return BAD_ARGUMENTS;
    } catch (Throwable e) {
      LoggerFactory.getLogger(Program.class).error("The command failed", e);
      // Threads that are still stopping must not print after the cause.
      System.setErr(new PrintStream(OutputStream.nullOutputStream()));
      System.setOut(System.err);
      keepLog |= !causes.isExpected(e);
      if (keepLog) {
        err.println("The details are in " + log);
      }
      err.println("Error: " + causes.describe(e));
      return FAILED;
    }
  }

  private static Command parse(String[] args, Map<String, Supplier<Command>> commands) {
    CommandLine line = new CommandLine(CommandSpec.create().name("lakestream"));
    commands.forEach((name, command) -> line.addSubcommand(name, command.get()));
    CommandLine.ParseResult chosen =
        line.setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .parseArgs(args)
            .subcommand();
    if (chosen == null) {
      throw new ParameterException(line, "Give a command");
    }
    return (Command) chosen.commandSpec().userObject();
  }

  private void cleanUp() {
    delete(scratch.toFile());
    if (!keepLog) {
      delete(log.toFile());
    }
  }

  /** Ignores failures, since the engines' own hooks are deleting the same files. */
  private static void delete(File file) {
    File[] children = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
    if (children != null) {
      Stream.of(children).forEach(Program::delete);
    }
    file.delete();
  }
}
