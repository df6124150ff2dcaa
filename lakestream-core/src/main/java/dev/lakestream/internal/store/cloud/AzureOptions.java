package dev.lakestream.internal.store.cloud;

import dev.lakestream.module.internal.BucketProvider.Credential;
import dev.lakestream.module.internal.BucketProvider.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@code adls.*} options, spelled as Iceberg spells them. Some end in an account's host. */
final class AzureOptions extends CloudOptions {
  private static final String ACCOUNT_NAME = "adls.auth.shared-key.account.name";
  private static final String ACCOUNT_KEY = "adls.auth.shared-key.account.key";
  private static final String TOKEN = "adls.token";
  private static final String SAS_TOKEN = "adls.sas-token.";

  /** Despite its name, Iceberg takes it as the endpoint. */
  private static final String ENDPOINT = "adls.connection-string.";

  private static final Pattern FOR_A_HOST =
      Pattern.compile("(?s)(adls\\.(?:sas-token|connection-string)\\.).+");

  AzureOptions(Map<String, String> given) {
    super(given, "adls.", "adls.write.block-size-bytes");
    checkShared(
        options.keySet().stream().map(key -> FOR_A_HOST.matcher(key).replaceAll("$1HOST")).toList(),
        List.of(ACCOUNT_NAME, ACCOUNT_KEY, TOKEN, SAS_TOKEN + "HOST", ENDPOINT + "HOST"),
        "Azure Blob Storage");
    keysFrom(ENDPOINT).forEach(this::checkEndpoint);
    keysFrom(SAS_TOKEN)
        .forEach(
            key ->
                checkSecret(
                    key,
                    "\\??([\\w-]+=[^&\\s]*&)*sig=\\S+",
                    "must be a SAS token alone, such as sv=...&sig=..."));
    checkSecret(
        ACCOUNT_KEY,
        "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?",
        "must be the account's access key, which is in Base64");
    require(
        options.containsKey(ACCOUNT_NAME) == options.containsKey(ACCOUNT_KEY),
        ACCOUNT_NAME,
        "goes together with '" + ACCOUNT_KEY + "'. Set both");
  }

  @Override
  void checkUsedBy(List<CloudAddress> addresses) {
    List<String> hosts = addresses.stream().map(CloudAddress::host).distinct().toList();
    for (String prefix : List.of(SAS_TOKEN, ENDPOINT)) {
      keysFrom(prefix)
          .forEach(
              key ->
                  require(
                      hosts.contains(key.substring(prefix.length())),
                      key,
                      "would have no effect. End it in the host of an address: "
                          + String.join(" or ", hosts)));
    }
    List<String> used = addresses.stream().flatMap(one -> credentialKey(one).stream()).toList();
    require(
        !options.containsKey(ACCOUNT_KEY) || used.contains(ACCOUNT_KEY),
        ACCOUNT_NAME,
        "would have no effect, since no address without a SAS token is in that account. Correct it or remove it");
    require(
        !options.containsKey(TOKEN) || used.contains(TOKEN),
        TOKEN,
        "would have no effect, since each account has a SAS token or a shared key. Remove it");
  }

  @Override
  Settings settings(CloudAddress address) {
    String key = credentialKey(address).orElse("");
    Credential.Kind kind = Credential.Kind.SAS_TOKEN;
    if (key.isEmpty()) {
      kind = Credential.Kind.DEFAULT_CHAIN;
    } else if (key.equals(ACCOUNT_KEY)) {
      kind = Credential.Kind.SHARED_KEY;
    } else if (key.equals(TOKEN)) {
      kind = Credential.Kind.BEARER_TOKEN;
    }
    String endpoint = options.getOrDefault(endpointKey(address), "https://" + address.host());
    require(
        endpoint.startsWith("https:") || !(key.isEmpty() || key.equals(TOKEN)),
        endpointKey(address),
        "is not https://, over which alone Azure's tokens are sent. Change it, or give a shared key or a SAS token");
    // The Blob API works with and without a hierarchical namespace, but only at its own host.
    return settings(
        address,
        endpoint.replaceFirst("^([^/]*//[^/]+?)\\.dfs\\.", "$1.blob."),
        account(address),
        new Credential(kind, text(key)));
  }

  @Override
  Optional<String> credentialKey(CloudAddress address) {
    return Stream.of(SAS_TOKEN + address.host(), ACCOUNT_KEY, TOKEN)
        .filter(options::containsKey)
        .filter(key -> !key.equals(ACCOUNT_KEY) || text(ACCOUNT_NAME).equals(account(address)))
        .findFirst();
  }

  @Override
  String endpointKey(CloudAddress address) {
    return ENDPOINT + address.host();
  }

  @Override
  String privileges() {
    return "Storage Blob Data Reader (in a SAS token, rl) to read, and Storage Blob Data Contributor (rlwd) to write";
  }

  /** A reference is checked once it is read. */
  private void checkSecret(String key, String form, String complaint) {
    require(text(key).startsWith("${") || text(key).matches(form), key, complaint);
  }

  private Stream<String> keysFrom(String prefix) {
    return options.keySet().stream().filter(key -> key.startsWith(prefix));
  }

  private static String account(CloudAddress address) {
    return address.host().substring(0, address.host().indexOf('.'));
  }
}
