# S3, Oxia, an Iceberg REST catalog and a Flink cluster, for trying Lakestream out. The data goes
# with the containers. Build the bundles first; docs/deploying.md has the commands.
name: lakestream

x-credentials: &credentials
  AWS_ACCESS_KEY_ID: example
  AWS_SECRET_ACCESS_KEY: example-secret
  AWS_REGION: us-east-1

x-flink: &flink
  image: flink:2.1.0-java17
  environment:
    <<: *credentials
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 4
      execution.checkpointing.interval: 5s
  volumes:
    - type: bind
      source: ../../flink-connector-lakestream/target/flink-connector-lakestream-0.1.0-SNAPSHOT-bundle.jar
      target: /opt/flink/lib/flink-connector-lakestream.jar
      read_only: true
    - type: bind
      source: ../../materialization-jobs/target/materialization-jobs-0.1.0-SNAPSHOT-bundle.jar
      target: /opt/lakestream/materialization-jobs.jar
      read_only: true
    - ./catalog.sql:/opt/lakestream/catalog.sql:ro
  depends_on:
    bucket:
      condition: service_completed_successfully
    oxia:
      condition: service_started
    iceberg:
      condition: service_started

services:
  s3:
    image: chrislusf/seaweedfs:4.18
    command: server -s3 -ip=s3 -ip.bind=0.0.0.0 -master.telemetry=false -master.volumeSizeLimitMB=256
    environment: *credentials
    ports:
      - 127.0.0.1:8333:8333
    healthcheck:
      test: wget -q -O /dev/null http://127.0.0.1:8333/healthz
      interval: 2s
      retries: 60

  bucket:
    image: chrislusf/seaweedfs:4.18
    entrypoint: sh -c 'echo s3.bucket.create -name lake | weed shell -master=s3:9333'
    depends_on:
      s3:
        condition: service_healthy

  oxia:
    image: oxia/oxia:0.16.3
    command: oxia standalone --shards=4
    ports:
      - 127.0.0.1:6648:6648

  iceberg:
    image: apache/iceberg-rest-fixture:1.10.1
    environment:
      <<: *credentials
      CATALOG_WAREHOUSE: s3://lake/warehouse
      CATALOG_IO__IMPL: org.apache.iceberg.aws.s3.S3FileIO
      CATALOG_S3_ENDPOINT: http://s3:8333
      CATALOG_S3_PATH__STYLE__ACCESS: "true"
    ports:
      - 127.0.0.1:8181:8181

  jobmanager:
    <<: *flink
    command: jobmanager
    ports:
      - 127.0.0.1:8081:8081

  taskmanager:
    <<: *flink
    command: taskmanager
