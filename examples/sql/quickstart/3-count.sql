-- Spark SQL: the stream has every event; Iceberg's own catalog has the compacted ones.
SELECT 'stream' AS source, count(*) AS events, count(DISTINCT id) AS ids,
       min(id) AS first_id, max(id) AS last_id, sum(amount) AS amount
FROM lake.quickstart.events
UNION ALL
SELECT 'Iceberg table', count(*), count(DISTINCT id), min(id), max(id), sum(amount)
FROM iceberg.quickstart.events;
