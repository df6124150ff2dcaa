package dev.lakestream.internal.store.cloud;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.module.internal.BucketProvider.Credential;
import dev.lakestream.module.internal.BucketProvider.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The clouds' addresses and options, with no module on the class path. */
class CloudOptionsTest {
  private static final String HOST = "acme.dfs.core.windows.net";
  private static final String NAME = "adls.auth.shared-key.account.name";
  private static final String KEY = "adls.auth.shared-key.account.key";

  /** The first word is the warehouse, and GS and AZ stand for a valid one. */
  private static Map<String, String> options(String text) {
    String[] words = text.replace("HOST", HOST).split(" ", -1);
    Map<String, String> options = new HashMap<>(Map.of("metadata", "sqlite:unused"));
    options.put(
        "warehouse",
        Map.of("GS", "gs://lake/a", "AZ", "abfss://lake@" + HOST).getOrDefault(words[0], words[0]));
    for (int i = 1; i < words.length; i++) {
      String[] pair = words[i].split("=", 2);
      options.put(pair[0], pair[1]);
    }
    return options;
  }

  @ParameterizedTest
  @CsvSource({
    "GS://lake/a b/, gs://lake/a b",
    "gs://lake/, gs://lake",
    "abfs://lake@HOST/a, abfss://lake@HOST/a",
    "WASB://lake@acme.blob.core.windows.net/a//, wasbs://lake@acme.blob.core.windows.net/a"
  })
  void spellsAnAddressOneWay(String given, String stored) {
    assertThat(CloudAddress.find("warehouse", given.replace("HOST", HOST)).orElseThrow().uri())
        .isEqualTo(stored.replace("HOST", HOST));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "gs:// | 'warehouse' must look like gs://bucket/prefix",
        "gs://user:hush@lake/a | 'warehouse' must look like gs://",
        "gs://lake/a/../b | no empty, '.' or '..' part",
        "gs://lake//a | two slashes",
        "abfss://HOST/lake | must look like abfss://container@account",
        "abfss://lake@HOST/a?sig=hush | no '?'",
        "x wal.location=gs://Lake | 'wal.location' must look like",
        "x gcs.project-id=p | 'gcs.project-id' would have no effect",
        "GS adls.token=hush | 'adls.token' would have no effect",
        "AZ s3.endpoint=http://a | 's3.endpoint' would have no effect",
        "GS gcs.encryption-key=hush | Unknown option 'gcs.encryption-key'",
        "GS gcs.oauth2.token= | 'gcs.oauth2.token' is empty",
        "GS gcs.no-auth=true gcs.oauth2.token=hush | 'gcs.oauth2.token' would have no effect",
        "GS gcs.service.host=https://a:hush@b | 'gcs.service.host' must be an address",
        "GS gcs.channel.write.chunk-size-bytes=300000 | a multiple of 262144",
        "GS gcs.retry.num-retries=-1 | from 0 to 40",
        "AZ adls.retry.min-wait-ms=20000 | must not be above 'adls.retry.max-wait-ms'",
        "AZ adls.sas-token=sig=hush | adls.sas-token.HOST",
        "AZ adls.sas-token.acme=sig=hush | End it in the host of an address: " + HOST,
        "AZ adls.sas-token.HOST=https://a/?sig=hush | must be a SAS token alone",
        "AZ adls.sas-token.HOST=sig=hush adls.token=hush | 'adls.token' would have no effect",
        "AZ adls.connection-string.HOST=AccountName=a;AccountKey=hush | must be an address",
        "AZ " + KEY + "=hush | Set both",
        "AZ " + NAME + "=acme " + KEY + "=hush! | in Base64",
        "AZ " + NAME + "=other " + KEY + "=hush | is in that account"
      })
  void namesTheOptionThatIsWrongAndNoSecret(String options, String message) {
    assertThatThrownBy(() -> WarehouseConfig.of(options(options)))
        .hasMessageContaining(message)
        .hasMessageNotContaining("hush");
  }

  @Test
  void needsAMetadataStoreUnlessItHoldsOnlyTables() {
    Map<String, String> options = Map.of("warehouse", "gs://lake", "gcs.no-auth", "true");

    assertFails(INVALID, () -> WarehouseConfig.of(options), "'metadata' is missing");
    assertThat(WarehouseConfig.ofTables(options, "a copy").toOptions()).isEqualTo(options);
  }

  @Test
  void givesEachAzureAccountItsOwnCredentialsAtItsBlobEndpoint() {
    String other = "logs.dfs.core.windows.net";
    Map<String, String> options =
        options(
            "AZ wal.location=abfss://wal@%s adls.sas-token.%s=sig=a %s=acme %s=hush"
                .formatted(other, other, NAME, KEY));
    assertThat(WarehouseConfig.of(options).toOptions()).containsKey("wal.location");

    Settings lake = settings("warehouse", options);
    assertThat(lake.endpoint()).isEqualTo("https://acme.blob.core.windows.net");
    assertThat(lake.credential()).isEqualTo(new Credential(Credential.Kind.SHARED_KEY, "hush"));
    assertThat(lake.toString()).doesNotContain("hush");
    assertThat(settings("wal.location", options).credential())
        .isEqualTo(new Credential(Credential.Kind.SAS_TOKEN, "sig=a"));
  }

  @Test
  void sendsNoAzureTokenWithoutTls() {
    Map<String, String> options = options("AZ adls.token=a adls.connection-string.HOST=http://a");

    assertFails(INVALID, () -> settings("warehouse", options), "is not https://");
  }

  @ParameterizedTest
  @CsvSource({
    "GS, gcs.oauth2.token, org.apache.iceberg.gcp.gcs.GCSFileIO",
    "AZ, adls.token, org.apache.iceberg.azure.adlsv2.ADLSFileIO",
    "AZ, adls.sas-token." + HOST + ", org.apache.iceberg.azure.adlsv2.ADLSFileIO",
    "AZ " + NAME + "=acme, " + KEY + ", org.apache.iceberg.azure.adlsv2.ADLSFileIO"
  })
  void readsASecretByReferenceAndHidesIt(
      String others, String key, String fileIo, @TempDir Path folder) throws IOException {
    Map<String, String> options = options(others);
    options.put(key, "${file:" + Files.writeString(folder.resolve("secret"), "hush\n") + "}");
    WarehouseConfig config = WarehouseConfig.of(options);

    assertThat(config.toOptions()).doesNotContainValue("hush");
    assertThat(config.icebergProperties())
        .containsEntry(key, "hush")
        .containsEntry("io-impl", fileIo);
    assertThat(config.hideSecrets("hush in " + config)).isEqualTo("*** in " + config);
  }

  @Test
  void hidesTheSignatureOfASasTokenInAnyOrderOfItsFields() {
    WarehouseConfig config = WarehouseConfig.of(options("AZ adls.sas-token.HOST=sv=1&sig=hush"));

    assertThat(config.hideSecrets("?sig=hush&sv=1")).isEqualTo("?sig=***&sv=1");
  }

  /** With credentials and an endpoint, so that even a module that is there asks no other host. */
  @ParameterizedTest
  @CsvSource({
    "GS gcs.no-auth=true gcs.service.host=ORIGIN, lakestream-gcs-VERSION-bundle.jar",
    "AZ adls.sas-token.HOST=sig=a adls.connection-string.HOST=ORIGIN, lakestream-azure-VERSION-bundle.jar"
  })
  void namesTheJarOfAMissingModule(String given, String jar) throws IOException {
    try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Map<String, String> options =
          options(given.replace("ORIGIN", "http://127.0.0.1:" + own.getLocalPort()));
      assertFails(INVALID, () -> Lakestream.open(options), jar, "option 'warehouse'");
    }
  }

  private static Settings settings(String option, Map<String, String> options) {
    CloudAddress address = CloudAddress.find(option, options.get(option)).orElseThrow();
    return address.cloud().options(options).settings(address);
  }
}
