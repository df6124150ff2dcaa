package dev.lakestream.testing.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Azurite's Blob service, which checks signatures. It has no hierarchical namespace. */
public final class AzuriteServer extends CloudServer {
  public static final String ACCOUNT = "tests";
  public static final String HOST = ACCOUNT + ".dfs.core.windows.net";
  public static final String ENDPOINT_KEY = "adls.connection-string." + HOST;

  private static final byte[] KEY_BYTES = "the account key of the tests".getBytes(UTF_8);
  public static final String KEY = Base64.getEncoder().encodeToString(KEY_BYTES);

  private static AzuriteServer shared;

  private AzuriteServer() {
    Path program = program("azurite", "azurite-blob");
    TestServers.start(
        data ->
            List.of(
                program.toString(),
                "--blobHost=" + TestServers.LOOPBACK,
                "--blobPort=" + port,
                "--inMemoryPersistence",
                "--skipApiVersionCheck",
                "--silent"),
        Map.of("AZURITE_ACCOUNTS", ACCOUNT + ":" + KEY),
        () -> grants("PUT", signed("?restype=container&"), "", "x-ms-version", "2021-08-06"));
  }

  /** The one server of this JVM, which stops when the JVM does. */
  public static synchronized AzuriteServer shared() {
    if (shared == null) {
      shared = new AzuriteServer();
    }
    return shared;
  }

  /** A SAS token for the whole account. */
  public static String sasToken(String permissions) {
    String expiry = "2999-01-01T00:00:00Z";
    String version = "2019-12-12";
    String signed =
        String.join("\n", ACCOUNT, permissions, "b", "sco", "", expiry, "", "", version);
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(KEY_BYTES, mac.getAlgorithm()));
      String signature =
          Base64.getEncoder().encodeToString(mac.doFinal((signed + "\n").getBytes(UTF_8)));
      return "sv=%s&ss=b&srt=sco&sp=%s&se=%s&sig=%s"
          .formatted(version, permissions, expiry, URLEncoder.encode(signature, UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Stores what stands for a directory in a hierarchical namespace. */
  public boolean putDirectory(String name) throws IOException, InterruptedException {
    String[] headers = {"x-ms-blob-type", "BlockBlob", "x-ms-meta-hdi_isfolder", "true"};
    return grants("PUT", signed("/" + name + "?"), "", headers);
  }

  @Override
  public String addressOf(String bucket) {
    return "abfss://" + bucket + "@" + HOST;
  }

  @Override
  public Map<String, String> options(String origin) {
    return Map.of(
        ENDPOINT_KEY,
        origin + "/" + ACCOUNT,
        "adls.auth.shared-key.account.name",
        ACCOUNT,
        "adls.auth.shared-key.account.key",
        KEY);
  }

  private static String signed(String afterContainer) {
    return "/" + ACCOUNT + "/" + BUCKET + afterContainer + sasToken("rwc");
  }
}
