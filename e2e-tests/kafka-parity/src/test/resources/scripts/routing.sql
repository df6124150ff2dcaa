-- Topics: events-eu(3) events-us(2) fixed(3) spread(3)
CREATE TABLE events (
  id INT, destination STRING METADATA FROM 'topic', part INT METADATA FROM 'partition' VIRTUAL
) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = 'broker:9092', 'topic-pattern' = 'events-.*',
  'key.format' = 'json', 'key.fields' = 'id', 'value.format' = 'json',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'
);

CREATE TABLE fixed (id INT, part INT METADATA FROM 'partition' VIRTUAL) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = 'broker:9092', 'topic' = 'fixed', 'format' = 'json',
  'sink.partitioner' = 'fixed', 'sink.delivery-guarantee' = 'at-least-once',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'
);

CREATE VIEW numbers AS SELECT n FROM UNNEST(ARRAY[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]) AS t(n);

EXECUTE STATEMENT SET BEGIN
INSERT INTO events SELECT n, IF(MOD(n, 3) = 0, 'events-us', 'events-eu') FROM numbers;
INSERT INTO fixed SELECT n FROM numbers;
INSERT INTO fixed /*+ OPTIONS('topic' = 'spread', 'sink.partitioner' = 'round-robin') */ SELECT n FROM numbers;
END;

SELECT id, destination, part FROM events
UNION ALL
SELECT id, 'filtered', part FROM events WHERE destination = 'events-us'
UNION ALL
SELECT id, 'fixed', part FROM fixed
UNION ALL
SELECT id, 'spread', -1 FROM fixed /*+ OPTIONS('topic' = 'spread') */;
