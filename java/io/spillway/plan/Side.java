package io.spillway.plan;

/** The two kinds of task, each with its own container. */
public enum Side {
  MAP("mapreduce.map."),
  REDUCE("mapreduce.reduce.");

  /** What its settings start with. */
  final String prefix;

  Side(String prefix) {
    this.prefix = prefix;
  }
}
