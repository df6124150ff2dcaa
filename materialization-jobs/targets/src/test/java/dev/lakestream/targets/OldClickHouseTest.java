package dev.lakestream.targets;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** On a real server of version 18.16. */
class OldClickHouseTest extends ClickHouseContract {
  @Override
  TargetServer server() {
    return TargetServer.clickHouse();
  }

  @Override
  String liveOnly() {
    return "WHERE _stream_deleted = 0";
  }

  @Override
  protected boolean renames() {
    return false;
  }

  @Override
  protected boolean expiresRows() {
    return false;
  }

  @Test
  void holdsEveryTypeWithTimesAsNumbers() throws Exception {
    assertThat(everyType())
        .containsExactly(
            "1|-1|-300|70000|-5000000000|0.5|-2.25|-1.25|1234567890123.45|-1234567890123456789.4567|-1|30600500000|-155138399999877|1769853600000123|Zoë|hi|['a',NULL]|{\"city\":\"Oslo\"}|{\"k\":1}|[{\"sku\":\"s\"}]",
            "null|".repeat(16) + "[]|null|null|null");
  }

  @Test
  void saysWhatTheServerIsTooOldFor() {
    create(COLUMNS);
    lake.copy("c");
    lake.alter(columns -> columns.rename(List.of("name"), "title"));
    assertThat(lake.failureOf("c")).contains("did not rename column 'name'", "leave rename out");
    lake.set("copy.c.evolution=add", "copy.c.row-retention=1 d");
    assertThat(lake.failureOf("c")).contains("ClickHouse 24 or later");
  }

  @Test
  void credentialsComeFromTheJobAndNeverShow() throws Exception {
    create(COLUMNS);
    Path secret = Files.writeString(lake.folder.resolve("secret"), "hunter2\n");
    lake.connect(
        List.of(
            "connection.clickhouse.url=" + server().url(),
            "connection.clickhouse.user=default",
            "connection.clickhouse.password=${file:" + secret + "}"));
    assertThat(lake.failureOf("c"))
        .contains("Check the connection's user and password")
        .doesNotContain("hunter2");
    Files.writeString(secret, TargetServer.PASSWORD);
    lake.copy("c");

    lake.connect(
        List.of("connection.clickhouse.url=http://default:hunter2@127.0.0.1:" + server().port()));
    assertThat(lake.failureOf("c"))
        .contains("A user and a password have options of their own")
        .doesNotContain("hunter2");
    lake.connect(List.of());
    assertThat(lake.failureOf("c")).contains("Set 'connection.clickhouse.url'");
  }
}
