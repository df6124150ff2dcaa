package dev.lakestream.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.registry.RegistryClient;
import dev.lakestream.internal.registry.SchemaRegistry;
import dev.lakestream.internal.store.StoredForms.Form;
import dev.lakestream.testing.Frozen;
import dev.lakestream.testing.StubRegistry;
import dev.lakestream.testing.TestWarehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kind of record and manifest, as each release stored it. */
class FrozenFormsTest {
  @TempDir Path folder;

  static List<Path> releases() throws IOException {
    return Frozen.all("forms");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void eachFormIsRead(Path zip) throws IOException {
    Frozen.thaw(zip, folder);
    try (TestWarehouse warehouse = TestWarehouse.movable(folder, SchemaRegistry.NONE)) {
      StoredForms all = new StoredForms(warehouse);
      List<Form> present =
          all.forms.stream()
              .filter(
                  form -> all.stored.keySet().stream().anyMatch(key -> key.matches(form.keys())))
              .sorted(Comparator.comparing(form -> !form.onlyReads()))
              .toList();

      assertThat(present)
          .hasSizeGreaterThanOrEqualTo(29)
          .allSatisfy(
              form ->
                  assertThat(form.use().apply(warehouse.sound()))
                      .as(form.name())
                      .isNotIn(Optional.empty(), Map.of()));
    }
  }

  @Frozen.Maker
  void freeze() throws IOException {
    try (StubRegistry registry = new StubRegistry();
        TestWarehouse warehouse =
            TestWarehouse.movable(
                folder, RegistryClient.of(Map.of("schema-registry.url", registry.url())))) {
      StoredForms.fill(warehouse, registry);
    }
    Frozen.freeze(folder, "forms");
  }
}
