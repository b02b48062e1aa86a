<!-- The Nextflow engine as its makers publish it to Maven Central, for machines without `nextflow`. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>tsignal</groupId>
  <artifactId>nextflow-for-tests</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>io.nextflow</groupId>
      <artifactId>nextflow</artifactId>
      <version>23.10.1</version>
    </dependency>
  </dependencies>
</project>
