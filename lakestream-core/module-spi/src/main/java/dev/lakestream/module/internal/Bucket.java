package dev.lakestream.module.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/**
 * A bucket or container on its cloud's SDK. Calls block, are safe from any thread, and repeat what
 * may pass. They throw what the SDK throws, which may quote a secret, so it is never shown or kept
 * as a cause: {@link #findRefusal} reads it.
 */
public interface Bucket extends AutoCloseable {
  /** The length that reads an object to its end. */
  long TO_THE_END = -1;

  /** Lists under a prefix, and gives up within seconds. */
  void probe(String prefix);

  /** Stores the first {@code length} bytes in one request. */
  void put(String name, byte[] content, int length);

  /** Stores an object in one request, or returns false if the name has one. */
  boolean create(String name, byte[] content);

  /** Starts an object that is too large for one request. The cloud discards one left unfinished. */
  Parts startParts(String name);

  /** Copies a range that is not empty. It stops early where the object ends. */
  void read(String name, long position, long length, OutputStream target) throws IOException;

  /** Throws a refusal with status 404 if the object is missing, as {@link #read} does. */
  long size(String name);

  /** Every object whose name starts so, without those that only mark folders. */
  List<Item> list(String prefix);

  /** The names, each with its last slash, of the folders directly under a prefix. */
  List<String> listFolders(String prefix);

  /** Does nothing if the object is missing. */
  void delete(String name);

  /** The server's answer, if this very exception holds one. */
  Optional<Refusal> findRefusal(Throwable failure);

  /** How many requests were repeated or resumed. */
  long retries();

  @Override
  void close();

  /** An object in a listing. */
  record Item(String name, long size, long modifiedMillis) {}

  /** An HTTP status, and the cloud's short reason for it, which may be empty. */
  record Refusal(int status, String reason) {}

  /** An object that goes up in several requests, and is seen only after the last. */
  interface Parts {
    /** Takes the first {@code length} bytes. The array is the caller's again on return. */
    void add(byte[] part, int length) throws IOException;

    void commit() throws IOException;
  }
}
