package dev.lakestream.e2e.faults;

import dev.lakestream.e2e.Command;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A folder that can run out of space: a small tmpfs of its own. Where that cannot be mounted it is
 * a plain folder, and its users get a limit on the size of their files instead.
 */
final class Disk {
  final Path folder;
  final boolean isMounted;

  private final Run run;

  Disk(Run run, String name, long mebibytes, boolean mayMount) throws Exception {
    this.run = run;
    folder = Files.createDirectories(run.folder.resolve(name));
    isMounted = mayMount && mount(mebibytes);
  }

  /** Keeps it full for that long. */
  void fill(long millis, List<Service> users) throws IOException, InterruptedException {
    if (isMounted) {
      occupy(millis);
      return;
    }
    List<Service.Life> limited = users.stream().map(Service::current).toList();
    for (Service.Life process : limited) {
      process.limitFileSize("1");
    }
    Thread.sleep(millis);
    for (Service.Life process : limited) {
      process.limitFileSize("unlimited");
    }
  }

  private void occupy(long millis) throws IOException, InterruptedException {
    Path filler = folder.resolve("filler");
    try (OutputStream out = Files.newOutputStream(filler)) {
      takeAllSpace(out);
      // Others get what they free for a moment, so writes fail at many different steps.
      for (long waited = 0; waited < millis; waited += 100) {
        Thread.sleep(100);
        takeAllSpace(out);
      }
    } finally {
      Files.delete(filler);
    }
  }

  private void takeAllSpace(OutputStream out) throws IOException {
    byte[] zeros = new byte[1 << 20];
    try {
      while (true) {
        out.write(zeros);
      }
    } catch (IOException e) {
      if (Files.getFileStore(folder).getUsableSpace() > zeros.length) {
        run.say("  Filling " + folder + " stopped early: " + e);
      }
    }
  }

  private boolean mount(long mebibytes) throws Exception {
    String size = "size=" + mebibytes + "m";
    Command.Outcome mount = run.system("mount", "-t", "tmpfs", "-o", size, "tmpfs", "" + folder);
    if (mount.exitCode() != 0) {
      run.say("Cannot mount a tmpfs: " + mount.err().strip());
      return false;
    }
    run.own(() -> run.system("umount", "--lazy", folder.toString()).succeeded());
    return true;
  }
}
