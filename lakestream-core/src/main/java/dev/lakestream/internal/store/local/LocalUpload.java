package dev.lakestream.internal.store.local;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.ObjectStore;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a staged file, and renames it into place on commit. */
final class LocalUpload implements ObjectStore.Upload {
  private static final Logger LOG = LoggerFactory.getLogger(LocalUpload.class);
  private static final int BUFFER_BYTES = 64 * 1024;

  private static final int MAX_PLACEMENTS = 100;

  private interface Placement {
    boolean run() throws IOException;
  }

  private final Path staged;
  private final Path target;
  private final DurableFolders folders;
  private final FileOutputStream file;
  private final OutputStream buffered;
  private boolean finished;

  LocalUpload(Path staged, Path target, DurableFolders folders) throws IOException {
    this.staged = staged;
    this.target = target;
    this.folders = folders;
    this.file = new FileOutputStream(staged.toFile());
    this.buffered = new BufferedOutputStream(file, BUFFER_BYTES);
  }

  @Override
  public void write(byte[] source, int start, int length) {
    requireUnfinished();
    try {
      // The JDK copies each call into a new native buffer, which for a large one means page faults.
      for (int done = 0; done < length; done += Math.min(BUFFER_BYTES, length - done)) {
        buffered.write(source, start + done, Math.min(BUFFER_BYTES, length - done));
      }
    } catch (IOException e) {
      throw abandon(e);
    }
  }

  @Override
  public void commit() {
    requireUnfinished();
    try {
      place(this::move);
      finished = true;
    } catch (IOException e) {
      throw abandon(e);
    }
  }

  /** Commits unless the target exists. A rename would replace it, but a hard link fails. */
  boolean commitIfAbsent() {
    requireUnfinished();
    try {
      // The loser relies on the winner's object too, so both make it durable.
      boolean linked = place(this::link);
      close();
      return linked;
    } catch (IOException e) {
      throw abandon(e);
    }
  }

  private boolean link() throws IOException {
    try {
      Files.createLink(target, staged);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }

  private boolean move() throws IOException {
    Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
    return true;
  }

  /** Makes the staged file durable, and then its name in the target's folder. */
  private boolean place(Placement placement) throws IOException {
    buffered.flush();
    file.getFD().sync();
    file.close();
    Path folder = requireNonNull(target.getParent());
    for (int attempt = 1; ; attempt++) {
      boolean placed;
      try {
        folders.create(folder);
        placed = placement.run();
      } catch (NoSuchFileException | FileAlreadyExistsException e) {
        // A delete has removed the folder, or one above it, while it was still empty.
        if (attempt == MAX_PLACEMENTS) {
          throw e;
        }
        continue;
      }
      DurableFolders.sync(folder);
      return placed;
    }
  }

  @Override
  public void close() {
    if (finished) {
      return;
    }
    finished = true;
    try (file) {
      Files.deleteIfExists(staged);
    } catch (IOException e) {
      LOG.warn("Cannot remove the discarded upload {}", staged, e);
    }
  }

  /** Ends the upload, so that a file with a hole in it can never be committed. */
  private LakestreamException abandon(IOException cause) {
    close();
    return UNAVAILABLE.error(cause, "Cannot write object file://%s: %s", target, cause);
  }

  private void requireUnfinished() {
    if (finished) {
      throw new IllegalStateException("The upload of " + target + " has ended");
    }
  }
}
