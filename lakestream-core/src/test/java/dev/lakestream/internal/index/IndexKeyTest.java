package dev.lakestream.internal.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Key;
import java.util.List;
import java.util.Locale;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;

class IndexKeyTest {
  @Property(seed = "1", tries = 200)
  void isThreePaddedNumbersUnderTheLogsPartitionKey(
      @ForAll @LongRange long logId, @ForAll @LongRange long end, @ForAll @LongRange long size) {
    String path = String.format(Locale.ROOT, "%020d-%020d-%020d", logId, end, size);
    Key key = new Key(path, Long.toString(logId));
    assertThat(new IndexKey(logId, end, size).toKey()).isEqualTo(key);
    assertThat(IndexKey.parse(key)).isEqualTo(new IndexKey(logId, end, size));
    assertThat(IndexKey.sequence(logId))
        .isEqualTo(new Key(path.substring(0, 20), key.partitionKey()));
    assertThat(IndexKey.belongsTo(key, logId)).isTrue();
    assertThat(IndexKey.belongsTo(key, logId ^ 1)).isFalse();
    assertThat(IndexKey.belongsTo(IndexKey.sequence(logId), logId)).isFalse();
  }

  @Example
  void refusesOtherKeys() {
    String good = new IndexKey(7, 1, 71).toKey().path();
    for (String path :
        List.of(
            "",
            "/stream-id/7",
            good + "0",
            good.replace('-', '0'),
            good.replace("-0", "--"),
            good.replace("71", "7x"),
            good.substring(0, 43) + "9".repeat(19))) {
      assertThatExceptionOfType(LakestreamException.class)
          .isThrownBy(() -> IndexKey.parse(Key.of(path)))
          .withMessageContaining("not an index key");
    }
    assertThatIllegalArgumentException().isThrownBy(() -> new IndexKey(7, -1, 0).toKey());
  }
}
