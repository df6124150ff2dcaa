-- The credentials and the region are in the containers' environment.
CREATE CATALOG lake WITH (
  'type' = 'lakestream',
  'warehouse' = 's3://lake/warehouse',
  'metadata' = 'oxia://oxia:6648/default',
  's3.endpoint' = 'http://s3:8333',
  's3.path-style-access' = 'true',
  'iceberg.type' = 'rest',
  'iceberg.uri' = 'http://iceberg:8181'
);
USE CATALOG lake;
