package dev.lakestream.internal.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnEdits;
import dev.lakestream.internal.schema.ColumnParser;
import dev.lakestream.internal.schema.ColumnType;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.actions.Protocol;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DeltaEvolutionTest extends DeltaFixture {
  @BeforeEach
  void fillStream() {
    create("id INT, weight FLOAT, price DECIMAL(5,2), items ARRAY<ROW<sku STRING, count INT>>");
    compact("{\"id\":1,\"weight\":0.1,\"price\":2.5,\"items\":[{\"sku\":\"tea\",\"count\":3}]}");
  }

  private void evolve(UnaryOperator<ColumnEdits> edit) {
    stream = warehouse.sound().streams().alter(stream.id(), edit, settings -> settings);
  }

  private static List<String> path(String dotted) {
    return List.of(dotted.split("\\.", -1));
  }

  private static Predicate weightIs(Literal value) {
    return new Predicate("=", new io.delta.kernel.expressions.Column("weight"), value);
  }

  private static Column text(String name) {
    return ColumnParser.parse(name + " STRING").get(0);
  }

  @Test
  void addingAndWideningAskNothingNewOfReaders() {
    evolve(
        columns ->
            columns
                .retype(path("id"), ColumnType.BIGINT)
                .retype(path("weight"), ColumnType.of(ColumnType.Kind.DOUBLE))
                .retype(path("price"), ColumnType.decimal(25, 2))
                .retype(path("items.element.count"), ColumnType.BIGINT)
                .add(path("items.element"), text("note"))
                .add(List.of(), text("city")));

    assertThat(read().snapshot().getProtocol()).isEqualTo(new Protocol(1, 2));
    assertThat(read().column("id")).containsExactly(1L);
    assertThat(read().column("price")).containsExactly(new BigDecimal("2.50"));
    assertThat(read().column("items")).containsExactly(List.of(Arrays.asList("tea", 3L, null)));
    assertThat(read().column("city")).containsOnlyNulls();
    assertThat(read().files(weightIs(Literal.ofDouble(0.1f)))).hasSize(1);
  }

  @Test
  void aRenameTurnsOnColumnMappingForGood() {
    evolve(
        columns ->
            columns
                .rename(path("id"), "spare")
                .rename(path("weight"), "id")
                .rename(path("spare"), "weight")
                .rename(path("items.element.sku"), "code"));

    assertThat(read().column("weight")).containsExactly(1);
    assertThat(read().column("id")).containsExactly(0.1f);
    assertThat(read().column("items")).containsExactly(List.of(List.of("tea", 3)));
    assertThat(read().files(weightIs(Literal.ofInt(2)))).isEmpty();

    evolve(
        columns ->
            columns
                .rename(path("id"), "spare")
                .rename(path("weight"), "id")
                .rename(path("spare"), "weight")
                .rename(path("items.element.code"), "sku"));
    assertThat(read().snapshot().getProtocol().getReaderFeatures())
        .containsExactly("columnMapping");
    assertThat(read().column("id")).containsExactly(1);
  }

  @Test
  void aDropTurnsOnColumnMappingSoThatTheNameCanBeUsedAgain() {
    evolve(columns -> columns.drop(path("items.element.count")));

    assertThat(read().snapshot().getTableProperties())
        .containsEntry("delta.columnMapping.mode", "name")
        .containsEntry("delta.columnMapping.maxColumnId", "107");
    assertThat(read().column("items")).containsExactly(List.of(List.of("tea")));

    evolve(columns -> columns.add(path("items.element"), text("count")));
    compact("{\"items\":[{\"sku\":\"rice\",\"count\":\"many\"}]}");
    assertThat(read().column("items"))
        .containsExactlyInAnyOrder(
            List.of(Arrays.asList("tea", null)), List.of(List.of("rice", "many")));
  }

  @Test
  void aJobThatKnowsOnlyTheOldColumnsKeepsTheNewOnes() {
    StreamDescriptor old = stream;
    evolve(columns -> columns.rename(path("id"), "code"));

    stream = old;
    compactIds(2, 2);
    warehouse.sound().tables().rebuild(old);

    assertThat(read().column("code")).containsExactlyInAnyOrder(1, 2);
  }
}
