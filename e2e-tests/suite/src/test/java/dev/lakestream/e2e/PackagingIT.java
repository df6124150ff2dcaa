package dev.lakestream.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.iceberg.TransientThreadPools;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Member;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.iceberg.util.ThreadPools;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the bundles hold. */
class PackagingIT {
  private static final long MAX_BYTES = 80_000_000;
  private static final long MAX_MODULE_BYTES = 24_000_000;
  private static final String SERVICES = "META-INF/services/";
  private static final String SHADED = "dev.lakestream.shaded.";
  private static final String IN_ALL =
      "dev/lakestream/.*|org/sqlite/.*|(sqlite-jdbc|lakestream-iceberg-build)\\.properties"
          + "|META-INF/(MANIFEST.MF|services/.*|maven/org.xerial/.*)|.*(LICENSE|NOTICE)[^/]*";
  private static final String ZSTD = "|com/github/luben/zstd/.*|(linux|darwin)/.*/libzstd-jni.*";
  private static final Map<Bundle, List<String>> UNRELOCATED_SERVICES =
      Map.of(
          Bundle.FLINK, List.of("java.sql.Driver", "org.apache.flink.table.factories.Factory"),
          Bundle.SPARK,
              List.of("java.sql.Driver", "org.apache.spark.sql.sources.DataSourceRegister"),
          Bundle.JOB, List.of("java.sql.Driver", "dev.lakestream.materialize.spi.Materializer"));

  @ParameterizedTest
  @EnumSource
  void holdsNothingThatCouldClash(Bundle bundle) throws IOException {
    Pattern allowed = Pattern.compile(bundle == Bundle.SPARK ? IN_ALL : IN_ALL + ZSTD);

    assertThat(entries(bundle).stream().filter(allowed.asMatchPredicate().negate())).isEmpty();
    assertThat(Files.size(bundle.jar())).isLessThan(MAX_BYTES);
  }

  @ParameterizedTest
  @EnumSource
  void everyServiceHasItsClasses(Bundle bundle) throws IOException {
    List<String> services =
        entries(bundle).stream()
            .filter(name -> name.startsWith(SERVICES))
            .map(name -> name.substring(SERVICES.length()))
            .toList();

    assertThat(services)
        .anyMatch(name -> name.endsWith(".io.grpc.ManagedChannelProvider"))
        .anyMatch(name -> name.endsWith(".awssdk.http.SdkHttpService"))
        .filteredOn(name -> !name.startsWith(SHADED))
        .containsExactlyInAnyOrderElementsOf(UNRELOCATED_SERVICES.get(bundle));
    try (JarFile jar = new JarFile(bundle.jar().toFile())) {
      for (String service : services) {
        byte[] text = jar.getInputStream(jar.getEntry(SERVICES + service)).readAllBytes();
        assertThat(new String(text, UTF_8).lines().filter(line -> line.matches("[\\w.$]+")))
            .as(service)
            .isNotEmpty()
            .allMatch(name -> jar.getEntry(name.replace('.', '/') + ".class") != null);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void publicSignaturesShowOnlyTheJdkTheEngineAndOurOwnTypes(Bundle bundle) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-protected", "-cp", bundle.jar().toString()));
    entries(bundle).stream()
        .filter(
            name ->
                name.matches(
                    "dev/lakestream/((api|flink|spark)/[^/]+|Lakestream|materialize/(MaterializeJob|spi/[^/]+))\\.class"))
        .forEach(name -> arguments.add(name.replace(".class", "")));
    StringWriter signatures = new StringWriter();
    PrintWriter printer = new PrintWriter(signatures);

    int exitCode =
        ToolProvider.findFirst("javap")
            .orElseThrow()
            .run(printer, printer, arguments.toArray(String[]::new));

    assertThat(exitCode).as("exit code, after:%n%s", signatures).isZero();
    Stream<String> types =
        Pattern.compile("\\b([a-z]\\w*\\.)+[A-Z]\\w*")
            .matcher(signatures.toString())
            .results()
            .map(MatchResult::group);
    assertThat(types.distinct())
        .contains("java.lang.String")
        .filteredOn(
            type ->
                !type.matches(
                    "(java|scala|org.apache.(flink|spark)|dev.lakestream(?!.shaded))\\..*"))
        .isEmpty();
  }

  @Test
  void theOptionalTargetsAreInAJarOfTheirOwnThatSharesNoClassWithTheJob() throws IOException {
    Set<String> job = Set.copyOf(entries(Bundle.JOB));
    assertThat(job).noneMatch(name -> name.startsWith("dev/lakestream/targets/"));
    try (JarFile jar = new JarFile(Jars.targets().toFile())) {
      assertThat(jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")))
          .isNotEmpty()
          .allMatch(name -> name.startsWith("dev/lakestream/") && !job.contains(name));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gcs", "azure", "bookkeeper"})
  void aModuleHoldsOnlyItsOwnNamesAndTheInterfaces(String module) throws IOException {
    String allowed =
        "dev/lakestream/(module|NAME|shaded/NAME)/.*|META-INF/services/dev.lakestream.shaded.NAME.*"
            + "|lakestream-NAME.*\\.properties|META-INF/(MANIFEST.MF|.*(LICENSE|NOTICE).*)";
    Path jar = Bundle.ofModule(module);

    assertThat(entries(jar))
        .contains("dev/lakestream/module/internal/Bucket.class")
        .filteredOn(name -> !name.matches(allowed.replace("NAME", module)))
        .isEmpty();
    assertThat(Files.size(jar)).isLessThan(MAX_MODULE_BYTES);
  }

  @ParameterizedTest
  @EnumSource
  void holdsNoPartOfAnOptionalModule(Bundle bundle) throws IOException {
    assertThat(entries(bundle))
        .noneMatch(
            name ->
                name.matches(
                    "dev/lakestream/module/.*|.*/(com/azure|com/google/cloud|org/apache/(bookkeeper|kafka))/.*"));
  }

  @Test
  void theJobsBundleNamesItsMainClass() throws IOException {
    try (JarFile jar = new JarFile(Bundle.JOB.jar().toFile())) {
      assertThat(jar.getManifest().getMainAttributes().getValue("Main-Class"))
          .isEqualTo("dev.lakestream.materialize.MaterializeJob");
    }
  }

  @Test
  void theJobSharesOnlyJniClassesWithTheConnector() throws IOException {
    Set<String> connector = Set.copyOf(entries(Bundle.FLINK));

    assertThat(entries(Bundle.JOB).stream().filter(connector::contains))
        .filteredOn(name -> name.startsWith("dev/"))
        .isEmpty();
  }

  @Test
  void ourThreadPoolsHaveAllThatIcebergCallsOnItsOwn() {
    assertThat(publicMembers(TransientThreadPools.class))
        .containsExactlyInAnyOrderElementsOf(publicMembers(ThreadPools.class));
  }

  private static List<String> publicMembers(Class<?> type) {
    return Stream.<Member>concat(Arrays.stream(type.getMethods()), Arrays.stream(type.getFields()))
        .map(member -> member.toString().replace(type.getName(), ""))
        .toList();
  }

  private static List<String> entries(Bundle bundle) throws IOException {
    return entries(bundle.jar());
  }

  private static List<String> entries(Path file) throws IOException {
    try (JarFile jar = new JarFile(file.toFile())) {
      return jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName).toList();
    }
  }
}
