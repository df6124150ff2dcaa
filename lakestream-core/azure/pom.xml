<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lakestream</groupId>
    <artifactId>lakestream-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>lakestream-azure</artifactId>
  <name>Lakestream module: Azure Blob Storage</name>

  <properties>
    <bundle.without>none</bundle.without>
    <bundle.package>dev.lakestream.shaded.azure</bundle.package>
  </properties>

  <!-- No BOM: Maven would download it for every build, of any module. -->
  <dependencies>
    <dependency>
      <groupId>dev.lakestream</groupId>
      <artifactId>lakestream-module-spi</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.azure</groupId>
      <artifactId>azure-storage-blob</artifactId>
      <version>12.35.0</version>
      <exclusions>
        <exclusion>
          <groupId>com.azure</groupId>
          <artifactId>azure-core-http-netty</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.azure</groupId>
      <artifactId>azure-identity</artifactId>
      <version>1.18.4</version>
      <exclusions>
        <exclusion>
          <groupId>com.azure</groupId>
          <artifactId>azure-core-http-netty</artifactId>
        </exclusion>
        <exclusion>
          <groupId>net.java.dev.jna</groupId>
          <artifactId>jna-platform</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.azure</groupId>
      <artifactId>azure-core-http-jdk-httpclient</artifactId>
      <version>1.1.4</version>
    </dependency>
    <dependency>
      <groupId>dev.lakestream</groupId>
      <artifactId>lakestream-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.lakestream</groupId>
      <artifactId>lakestream-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <filters combine.children="append">
            <filter>
              <!-- The credential chain asks it for the system's name. The rest opens IDEs' keychains. -->
              <artifact>net.java.dev.jna:jna</artifact>
              <includes>
                <include>META-INF/LICENSE</include>
                <include>com/sun/jna/Platform.class</include>
              </includes>
            </filter>
            <filter>
              <artifact>io.projectreactor:reactor-core</artifact>
              <excludes>
                <exclude>META-INF/services/*</exclude>
              </excludes>
            </filter>
          </filters>
          <relocations combine.children="append">
            <relocation>
              <pattern>com.azure.</pattern>
              <shadedPattern>${bundle.package}.com.azure.</shadedPattern>
            </relocation>
            <relocation>
              <pattern>com.microsoft.</pattern>
              <shadedPattern>${bundle.package}.com.microsoft.</shadedPattern>
            </relocation>
            <relocation>
              <pattern>com.sun.jna.</pattern>
              <shadedPattern>${bundle.package}.com.sun.jna.</shadedPattern>
            </relocation>
            <relocation>
              <pattern>reactor.</pattern>
              <shadedPattern>${bundle.package}.reactor.</shadedPattern>
            </relocation>
            <relocation>
              <!-- Each library reads its own version from one of these. -->
              <pattern>^(azure-[a-z-]+\.properties)$</pattern>
              <shadedPattern>lakestream-$1</shadedPattern>
              <rawString>true</rawString>
            </relocation>
          </relocations>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The tests then run on the bundle, which lacks much of the SDK. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <classesDirectory>${project.build.directory}/${project.build.finalName}-bundle.jar</classesDirectory>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
