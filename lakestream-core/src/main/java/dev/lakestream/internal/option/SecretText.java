package dev.lakestream.internal.option;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Takes secrets out of what servers and drivers say, since they quote addresses and tokens. */
public final class SecretText {
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i)(secret|password|credential$|token$|access-key|sas-token\\.|account\\.key$|user.info|(^|\\.)header\\.|(^|\\.)urn:)");
  private static final Pattern SECRET_IN_ADDRESS =
      Pattern.compile(
          "(?i)(?:password|pwd|token|secret|\\bsig|accountkey)=([^&;]+)|[:/]([^:/@]+)@");

  /** What stands before the @ in Azure's addresses is a container. */
  private static final Pattern CONTAINER = Pattern.compile("(?i)^(abfs|wasb)s?://[^:/@]+@");

  private SecretText() {}

  public static boolean isSecretKey(String key) {
    return SECRET_KEY.matcher(key).find();
  }

  public static String hide(String text, Map<String, String> options) {
    String hidden = text;
    for (String secret : secrets(options)) {
      hidden = hidden.replace(secret, "***");
    }
    return hidden;
  }

  /** Longest first, so that hiding one leaves no part of another. */
  private static List<String> secrets(Map<String, String> options) {
    List<String> secrets = new ArrayList<>();
    options.forEach(
        (key, value) -> {
          if (isSecretKey(key)) {
            secrets.add(value);
            // The last word of "Bearer TOKEN" or "id:secret".
            secrets.add(value.replaceFirst("^[^ :]*[ :]", ""));
          }
          SECRET_IN_ADDRESS
              .matcher(CONTAINER.matcher(value).replaceFirst(""))
              .results()
              .forEach(found -> secrets.add(found.group(found.group(1) == null ? 2 : 1)));
        });
    secrets.removeIf(String::isEmpty);
    secrets.sort(Comparator.comparingInt(String::length).reversed());
    return secrets;
  }
}
