package dev.lakestream.programs;

import java.lang.reflect.Array;
import java.nio.file.Path;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/** Writes and reads rows of any type with Flink's own conversions. */
public final class FlinkValues implements Exchange.Engine {
  private final StreamExecutionEnvironment environment =
      StreamExecutionEnvironment.getExecutionEnvironment(
          LoopbackFlink.settings()
              .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH)
              .set(TableConfigOptions.LOCAL_TIME_ZONE, "America/St_Johns"));
  private final StreamTableEnvironment tables = StreamTableEnvironment.create(environment);

  public static void main(String[] args) throws Exception {
    FlinkValues flink = new FlinkValues();
    flink.tables.executeSql("CREATE CATALOG lake WITH ('type'='lakestream', 'warehouse'='lake')");
    flink.tables.useCatalog("lake");
    new Exchange(Path.of("")).run("flink", flink);
  }

  @Override
  public void create(String stream, String columns) {
    tables.executeSql("CREATE TABLE %s (%s) WITH ('key.fields' = 'id')".formatted(stream, columns));
  }

  @Override
  public void write(String stream, List<?> rows) throws Exception {
    DataType type = tables.from(stream).getResolvedSchema().toPhysicalRowDataType();
    List<Row> converted = rows.stream().map(row -> (Row) toFlink(type, row)).toList();
    tables
        .fromDataStream(environment.fromData(converted, ExternalTypeInfo.of(type)))
        .executeInsert(stream)
        .await();
  }

  @Override
  public List<?> read(String stream) {
    tables.executeSql(
        "CREATE TEMPORARY TABLE IF NOT EXISTS %s_placed (part INT METADATA FROM 'partition' VIRTUAL) WITH ('connector'='lakestream', 'warehouse'='lake', 'stream'='%s') LIKE %s (EXCLUDING OPTIONS)"
            .formatted(stream, stream, stream));
    List<Object> rows = new ArrayList<>();
    tables
        .from(stream + "_placed")
        .execute()
        .collect()
        .forEachRemaining(row -> rows.add(plain(row)));
    return rows;
  }

  private static Object toFlink(DataType type, Object value) {
    List<DataType> parts = type.getChildren();
    if (value == null) {
      return null;
    } else if (type.getConversionClass() == LocalTime.class) {
      return LocalTime.ofNanoOfDay((Long) value * 1000);
    } else if (value instanceof Map<?, ?> entries) {
      Map<Object, Object> map = new HashMap<>();
      entries.forEach((k, v) -> map.put(toFlink(parts.get(0), k), toFlink(parts.get(1), v)));
      return map;
    } else if (value instanceof List<?> items) {
      boolean isRow = type.getConversionClass() == Row.class;
      Class<?> element = isRow ? Object.class : parts.get(0).getConversionClass();
      Object[] array = (Object[]) Array.newInstance(element, items.size());
      Arrays.setAll(array, i -> toFlink(parts.get(isRow ? i : 0), items.get(i)));
      return isRow ? Row.of(array) : array;
    }
    return value;
  }

  private static Object plain(Object value) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.getArity()).mapToObj(i -> plain(row.getField(i))).toList();
    } else if (value instanceof Object[] items) {
      return Arrays.stream(items).map(FlinkValues::plain).toList();
    } else if (value instanceof Map<?, ?> entries) {
      Map<Object, Object> map = new HashMap<>();
      entries.forEach((k, v) -> map.put(plain(k), plain(v)));
      return map;
    }
    return value instanceof LocalTime time ? time.toNanoOfDay() / 1000 : value;
  }
}
