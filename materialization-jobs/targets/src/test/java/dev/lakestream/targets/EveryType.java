package dev.lakestream.targets;

/** A row with a value of each type. */
final class EveryType {
  static final String COLUMNS =
      "flag BOOLEAN, tiny TINYINT, small SMALLINT, whole INT, big BIGINT, single FLOAT, wide DOUBLE, price DECIMAL(9,2), total DECIMAL(18,2), huge DECIMAL(30,4), due DATE, opens TIME(3), seen TIMESTAMP(6), at TIMESTAMP_LTZ(6), name STRING, photo BYTES, tags ARRAY<STRING>, place ROW<city STRING>, counts MAP<STRING, INT>, items ARRAY<ROW<sku STRING>>";

  static final String ROW =
      "{'flag':true,'tiny':-1,'small':-300,'whole':70000,'big':-5000000000,'single':0.5,'wide':-2.25,'price':-1.25,'total':1234567890123.45,'huge':-1234567890123456789.4567,'due':'1969-12-31','opens':'08:30:00.500','seen':'1965-01-31 10:00:00.000123','at':'2026-01-31T10:00:00.000123Z','name':'Zoë','photo':'aGk=','tags':['a',null],'place':{'city':'Oslo'},'counts':{'k':1},'items':[{'sku':'s'}]}";

  private EveryType() {}
}
