"""Writes clicks to a stream, keeps a count for each page in another, and prints the counts.

    spark-submit --jars spark-connector-lakestream-bundle.jar \
      --conf spark.sql.catalog.lake=dev.lakestream.spark.LakestreamCatalog \
      --conf spark.sql.catalog.lake.warehouse=/data/lake \
      page_views.py CHECKPOINT_FOLDER

A second run prints the same counts: neither the batch nor the query writes anything twice.
"""

import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def create_streams(spark: SparkSession) -> None:
    spark.sql("CREATE NAMESPACE IF NOT EXISTS lake.web")
    spark.sql(
        "CREATE TABLE IF NOT EXISTS lake.web.clicks (id BIGINT, page STRING)"
        " TBLPROPERTIES ('key.fields' = 'page')"
    )
    spark.sql(
        "CREATE TABLE IF NOT EXISTS lake.web.page_views (page STRING, views BIGINT)"
        " TBLPROPERTIES ('primary-key' = 'page')"
    )


def write_clicks(spark: SparkSession) -> None:
    page = F.when(F.col("id") % 4 == 0, "cart").otherwise("home")
    (
        spark.range(1000)
        .withColumn("page", page)
        .writeTo("lake.web.clicks")
        .option("txnAppId", "click-import")
        .option("txnVersion", "1")
        .append()
    )


def count_views(spark: SparkSession, checkpoint: str) -> None:
    (
        spark.readStream.option("startingOffsets", "earliest")
        .option("maxOffsetsPerTrigger", 600)
        .table("lake.web.clicks")
        .groupBy("page")
        .agg(F.count("*").alias("views"))
        .writeStream.outputMode("update")
        .option("checkpointLocation", checkpoint)
        .trigger(availableNow=True)
        .toTable("lake.web.page_views")
        .awaitTermination()
    )


def main(checkpoint: str) -> None:
    spark = SparkSession.builder.appName("page-views").getOrCreate()
    try:
        create_streams(spark)
        write_clicks(spark)
        count_views(spark, checkpoint)
        for row in spark.table("lake.web.page_views").orderBy("page").collect():
            print(row.page, row.views)
    finally:
        spark.stop()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: page_views.py CHECKPOINT_FOLDER")
    main(sys.argv[1])
