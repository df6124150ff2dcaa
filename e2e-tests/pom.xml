<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lakestream</groupId>
    <artifactId>lakestream-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>lakestream-e2e-tests</artifactId>
  <name>Lakestream end-to-end tests</name>
  <packaging>pom</packaging>

  <modules>
    <module>kafka-parity</module>
    <module>programs</module>
    <module>suite</module>
    <module>benchmarks</module>
  </modules>
</project>
