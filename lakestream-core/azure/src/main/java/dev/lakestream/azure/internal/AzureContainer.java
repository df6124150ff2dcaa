package dev.lakestream.azure.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.DownloadRetryOptions;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import com.azure.storage.blob.options.BlockBlobStageBlockOptions;
import com.azure.storage.blob.specialized.BlockBlobClient;
import dev.lakestream.module.internal.Bucket;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A container of block blobs. With a hierarchical namespace, its directories are blobs too. */
final class AzureContainer implements Bucket {
  /** Long enough for a command line to give a token. */
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(10);

  private final BlobContainerClient container;
  private final BlobContainerClient impatient;
  private final DownloadRetryOptions resumption;
  private final RetryCounter counter;

  /** Stands for the 404 that a store without directories would give. */
  private static final class IsDirectory extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  AzureContainer(
      BlobContainerClient container,
      BlobContainerClient impatient,
      int retries,
      RetryCounter counter) {
    this.container = container;
    this.impatient = impatient;
    this.resumption = new DownloadRetryOptions().setMaxRetryRequests(retries);
    this.counter = counter;
  }

  @Override
  public void probe(String prefix) {
    var unused =
        impatient.listBlobs(new ListBlobsOptions().setPrefix(prefix), PROBE_TIMEOUT).stream()
            .findAny();
  }

  @Override
  public void put(String name, byte[] content, int length) {
    upload(name, first(length, content), new BlobRequestConditions());
  }

  @Override
  public boolean create(String name, byte[] content) {
    try {
      upload(name, content, new BlobRequestConditions().setIfNoneMatch("*"));
      return true;
    } catch (BlobStorageException e) {
      if (BlobErrorCode.BLOB_ALREADY_EXISTS.equals(e.getErrorCode())
          || BlobErrorCode.CONDITION_NOT_MET.equals(e.getErrorCode())) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public Parts startParts(String name) {
    BlockBlobClient blob = blob(name);
    List<String> blocks = new ArrayList<>();
    return new Parts() {
      @Override
      public void add(byte[] part, int length) {
        // Random, since all writers of a name share its uncommitted blocks.
        String id =
            Base64.getEncoder().encodeToString(UUID.randomUUID().toString().getBytes(US_ASCII));
        byte[] block = first(length, part);
        blob.stageBlockWithResponse(
            new BlockBlobStageBlockOptions(id, BinaryData.fromBytes(block))
                .setContentMd5(md5(block)),
            null,
            Context.NONE);
        blocks.add(id);
      }

      @Override
      public void commit() {
        blob.commitBlockList(blocks, /* overwrite= */ true);
      }
    };
  }

  @Override
  public void read(String name, long position, long length, OutputStream target) {
    BlobRange range = length == TO_THE_END ? null : new BlobRange(position, length);
    try {
      refuseDirectory(
          blob(name)
              .downloadStreamWithResponse(
                  target, range, resumption, null, false, null, Context.NONE)
              .getDeserializedHeaders()
              .getMetadata());
    } catch (BlobStorageException e) {
      if (e.getStatusCode() == 416) {
        // A directory has no bytes either.
        size(name);
      }
      throw e;
    }
  }

  @Override
  public long size(String name) {
    BlobProperties properties = blob(name).getProperties();
    refuseDirectory(properties.getMetadata());
    return properties.getBlobSize();
  }

  @Override
  public List<Item> list(String prefix) {
    ListBlobsOptions options =
        new ListBlobsOptions()
            .setPrefix(prefix)
            .setDetails(new BlobListDetails().setRetrieveMetadata(true));
    return container.listBlobs(options, null).stream()
        .filter(blob -> !isDirectory(blob.getMetadata()))
        .map(
            blob ->
                new Item(
                    blob.getName(),
                    blob.getProperties().getContentLength(),
                    blob.getProperties().getLastModified().toInstant().toEpochMilli()))
        .toList();
  }

  @Override
  public List<String> listFolders(String prefix) {
    return container.listBlobsByHierarchy(prefix).stream()
        .filter(blob -> Boolean.TRUE.equals(blob.isPrefix()))
        .map(BlobItem::getName)
        .toList();
  }

  @Override
  public void delete(String name) {
    try {
      blob(name).deleteIfExists();
    } catch (BlobStorageException e) {
      if (!code(e).equals("DirectoryIsNotEmpty")) {
        throw e;
      }
    }
  }

  @Override
  public Optional<Refusal> findRefusal(Throwable failure) {
    if (failure instanceof BlobStorageException answer) {
      return Optional.of(new Refusal(answer.getStatusCode(), code(answer)));
    }
    return failure instanceof IsDirectory ? Optional.of(new Refusal(404, "")) : Optional.empty();
  }

  @Override
  public long retries() {
    return counter.count();
  }

  /** The connections and threads are shared, and end when they are idle. */
  @Override
  public void close() {}

  private void upload(String name, byte[] content, BlobRequestConditions conditions) {
    blob(name)
        .uploadWithResponse(
            new BlockBlobSimpleUploadOptions(BinaryData.fromBytes(content))
                .setContentMd5(md5(content))
                .setRequestConditions(conditions),
            null,
            Context.NONE);
  }

  private BlockBlobClient blob(String name) {
    return container.getBlobClient(name).getBlockBlobClient();
  }

  private static String code(BlobStorageException answer) {
    return Objects.toString(answer.getErrorCode(), "");
  }

  private static void refuseDirectory(@Nullable Map<String, String> metadata) {
    if (isDirectory(metadata)) {
      throw new IsDirectory();
    }
  }

  private static boolean isDirectory(@Nullable Map<String, String> metadata) {
    return metadata != null && Boolean.parseBoolean(metadata.get("hdi_isfolder"));
  }

  private static byte[] first(int length, byte[] bytes) {
    return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
  }

  /** The server checks it, and refuses bytes that were damaged on the way. */
  private static byte[] md5(byte[] bytes) {
    try {
      return MessageDigest.getInstance("MD5").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
