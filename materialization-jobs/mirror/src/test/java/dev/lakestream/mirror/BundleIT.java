package dev.lakestream.mirror;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

class BundleIT {
  private static final String SHADED = "dev/lakestream/shaded/mirror/";

  @Test
  void itSharesOnlyNativeLibrariesAndKafkasSystemProperties() throws IOException {
    assumeTrue(FlinkRun.HAS_BUNDLE, "A quick build makes no bundle");
    try (JarFile jar = new JarFile(FlinkRun.JAR)) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
          .filteredOn(
              name -> !name.startsWith(SHADED) && !name.startsWith("dev/lakestream/mirror/"))
          .allMatch(
              name -> name.matches(".*(sqlite|zstd|iceberg-build|LICENSE|NOTICE).*|META-INF/.*"));

      JarEntry oauth =
          jar.getJarEntry(
              SHADED
                  + "org/apache/kafka/common/security/oauthbearer/internals/secured/ConfigurationUtils.class");
      assertThat(new String(jar.getInputStream(oauth).readAllBytes(), ISO_8859_1))
          .contains("org.apache.kafka.sasl.oauthbearer.allowed.urls")
          .doesNotContain("mirror.org.apache.kafka.sasl");
    }
  }
}
