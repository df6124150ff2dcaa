<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lakestream</groupId>
    <artifactId>lakestream-e2e-tests</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>lakestream-benchmarks</artifactId>
  <name>Lakestream benchmarks</name>
  <packaging>pom</packaging>

  <!-- Flink, Spark and the Kafka broker cannot share a classpath. -->
  <modules>
    <module>common</module>
    <module>flink</module>
    <module>spark</module>
    <module>loops</module>
    <module>driver</module>
  </modules>

  <properties>
    <bench.scope>runtime</bench.scope>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <executions>
            <execution>
              <id>bench-classpath</id>
              <phase>package</phase>
              <goals>
                <goal>build-classpath</goal>
              </goals>
              <configuration>
                <includeScope>${bench.scope}</includeScope>
                <outputFile>${project.build.directory}/classpath.txt</outputFile>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
