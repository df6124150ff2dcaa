<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lakestream</groupId>
    <artifactId>lakestream-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>lakestream-examples</artifactId>
  <name>Lakestream examples</name>
  <packaging>pom</packaging>

  <!-- Flink and Spark cannot share a classpath, so each has a runner of its own. -->
  <modules>
    <module>java-api</module>
    <module>flink-datastream</module>
    <module>custom-target</module>
    <module>runner-common</module>
    <module>flink-runner</module>
    <module>spark-runner</module>
  </modules>

  <properties>
    <!-- Only the runners' libraries go into the release archive. -->
    <release.lib.phase>none</release.lib.phase>
  </properties>

  <build>
    <!-- ./lakestream finds a runner's jar by this name, and the rest in classpath.txt. -->
    <finalName>${project.artifactId}</finalName>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <executions>
            <execution>
              <id>launcher-classpath</id>
              <phase>package</phase>
              <goals>
                <goal>build-classpath</goal>
              </goals>
              <configuration>
                <includeScope>runtime</includeScope>
                <outputFile>${project.build.directory}/classpath.txt</outputFile>
                <!-- Its time tells the launcher when the last build was. -->
                <regenerateFile>true</regenerateFile>
              </configuration>
            </execution>
            <execution>
              <id>release-lib</id>
              <phase>${release.lib.phase}</phase>
              <goals>
                <goal>copy-dependencies</goal>
                <goal>build-classpath</goal>
              </goals>
              <configuration>
                <includeScope>runtime</includeScope>
                <prependGroupId>true</prependGroupId>
                <outputDirectory>${project.build.directory}/lib</outputDirectory>
                <outputFile>${project.build.directory}/lib/${project.artifactId}.classpath</outputFile>
                <prefix>.</prefix>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
