-- Topics: changes(1) users(3) buffered(2) audit(1)
CREATE TABLE lines (line STRING) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = 'broker:9092', 'topic' = 'changes', 'format' = 'raw'
);

CREATE TABLE changes (
  id INT, name STRING, origin STRING METADATA FROM 'value.source.table' VIRTUAL
) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = 'broker:9092', 'topic' = 'changes', 'format' = 'debezium-json',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'
);

CREATE TABLE users (id INT, name STRING, PRIMARY KEY (id) NOT ENFORCED) WITH (
  'connector' = 'upsert-kafka', 'properties.bootstrap.servers' = 'broker:9092', 'topic' = 'users',
  'key.format' = 'json', 'value.format' = 'json', 'value.fields-include' = 'EXCEPT_KEY', 'scan.bounded.mode' = 'latest-offset'
);

CREATE TABLE stored (
  k STRING, v STRING, source STRING METADATA FROM 'topic' VIRTUAL,
  part INT METADATA FROM 'partition' VIRTUAL, place BIGINT METADATA FROM 'offset' VIRTUAL
) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = 'broker:9092', 'topic' = 'users;audit',
  'key.format' = 'raw', 'key.fields' = 'k', 'value.format' = 'raw', 'value.fields-include' = 'EXCEPT_KEY',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'
);

INSERT INTO lines
SELECT '{"source":{"table":"people"},' || change || '}' FROM UNNEST(ARRAY[
  CAST('"op":"c","after":{"id":1,"name":"a"}' AS STRING),
  '"op":"c","after":{"id":2,"name":"b"}',
  '"op":"c","after":{"id":3,"name":"c"}',
  '"op":"u","before":{"id":1,"name":"a"},"after":{"id":1,"name":"d"}',
  '"op":"d","before":{"id":2,"name":"b"}',
  '"op":"d","before":{"id":3,"name":"c"}',
  '"op":"c","after":{"id":3,"name":null}'
]) AS t(change);

EXECUTE STATEMENT SET BEGIN
INSERT INTO users SELECT id, name FROM changes;
INSERT INTO users /*+ OPTIONS('topic' = 'buffered', 'sink.buffer-flush.max-rows' = '100', 'sink.buffer-flush.interval' = '1 h') */
SELECT id, name FROM changes;
INSERT INTO changes /*+ OPTIONS('topic' = 'audit') */ SELECT id, name FROM changes;
END;

SELECT id, name, origin FROM changes
UNION ALL
SELECT id, name, 'upserted' FROM users
UNION ALL
SELECT id, name, 'buffered' FROM users /*+ OPTIONS('topic' = 'buffered') */;

SELECT source, k, v, part, place FROM stored
UNION ALL
SELECT source, k, v, part, -1 FROM stored /*+ OPTIONS('topic' = 'buffered') */;
