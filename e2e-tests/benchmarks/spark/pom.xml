<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lakestream</groupId>
    <artifactId>lakestream-benchmarks</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>lakestream-bench-spark</artifactId>
  <name>Lakestream benchmarks: Spark queries</name>

  <!-- The releases that Spark ships. -->
  <properties>
    <jackson.version>2.21.2</jackson.version>
    <parquet.version>1.16.0</parquet.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.lakestream</groupId>
      <artifactId>lakestream-bench-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>${spark.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql-kafka-0-10_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
