package dev.lakestream.internal.store.cloud;

import dev.lakestream.internal.option.Option;
import dev.lakestream.module.internal.BucketProvider.Credential;
import dev.lakestream.module.internal.BucketProvider.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The {@code gcs.*} options, spelled as Iceberg spells them. */
final class GcsOptions extends CloudOptions {
  private static final String PROJECT = "gcs.project-id";
  private static final String HOST = "gcs.service.host";
  private static final String TOKEN = "gcs.oauth2.token";
  private static final Option<Boolean> NO_AUTH = Option.flag("gcs.no-auth", false);

  GcsOptions(Map<String, String> given) {
    super(given, "gcs.", "gcs.channel.write.chunk-size-bytes");
    checkShared(
        List.copyOf(options.keySet()),
        List.of(PROJECT, HOST, TOKEN, NO_AUTH.key()),
        "Google Cloud Storage");
    checkEndpoint(HOST);
    require(
        !NO_AUTH.get(options) || !options.containsKey(TOKEN),
        TOKEN,
        "would have no effect, since '" + NO_AUTH.key() + "' is true. Remove one of them");
  }

  /** Every bucket uses them all. */
  @Override
  void checkUsedBy(List<CloudAddress> addresses) {}

  @Override
  Settings settings(CloudAddress address) {
    Credential.Kind kind = Credential.Kind.DEFAULT_CHAIN;
    if (NO_AUTH.get(options)) {
      kind = Credential.Kind.ANONYMOUS;
    } else if (options.containsKey(TOKEN)) {
      kind = Credential.Kind.BEARER_TOKEN;
    }
    return settings(address, text(HOST), text(PROJECT), new Credential(kind, text(TOKEN)));
  }

  @Override
  Optional<String> credentialKey(CloudAddress address) {
    return NO_AUTH.get(options)
        ? Optional.of(NO_AUTH.key())
        : Optional.of(TOKEN).filter(options::containsKey);
  }

  @Override
  String endpointKey(CloudAddress address) {
    return HOST;
  }

  @Override
  String privileges() {
    return "storage.objects.get and .list to read, and .create and .delete to write";
  }
}
