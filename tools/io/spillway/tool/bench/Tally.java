package io.spillway.tool.bench;

import io.spillway.tool.harness.MapOutputFiles;
import org.apache.hadoop.io.DataInputBuffer;

/** Counts records and their bytes, which is cheap enough not to show in a timing. */
final class Tally implements MapOutputFiles.Visitor {
  long records;
  long bytes;

  @Override
  public void visit(DataInputBuffer key, DataInputBuffer value) {
    records++;
    bytes += (long) key.getLength() - key.getPosition() + value.getLength() - value.getPosition();
  }
}
