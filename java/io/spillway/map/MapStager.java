package io.spillway.map;

import io.spillway.bridge.NativeCollector;
import io.spillway.jobcode.KeyTracer;
import io.spillway.jobcode.RecordStager;
import io.spillway.jobcode.Steps;
import io.spillway.plan.JobPlan;
import java.io.IOException;

/** Sends the mapper's records to the library in batches, and a large one in pieces. */
final class MapStager<K, V> extends RecordStager<K, V> implements Steps {
  private static final int MOST_BATCH_BYTES = 160 << 10;

  /** A batch and its bookkeeping must fit a small part of even the smallest buffer. */
  private static final int BATCHES_PER_BUFFER = 32;

  private static final int BYTES_PER_PARTITION_NUMBER = 16;

  /** The traces are complete just before there are enough records to learn from. */
  private static final int RECORDS_PER_TRACE = 1000 / KeyTracer.KEYS;

  private final NativeCollector collector;
  private final MapReport report;
  private final int[] partitions;

  /** Null once it has enough, or if the order is not to be learned. */
  private KeyTracer tracer;

  /**
   * Records leave before the array is full, so that only a large one makes them leave in the middle
   * of a serializer. It is -1 once they have, until the library has made room for more.
   */
  private int shipAbove = -1;

  private int count;
  private int payloadBytes;
  private long shippedRecords;

  MapStager(
      JobPlan<K, V> plan,
      NativeCollector collector,
      long poolBytes,
      MapReport report,
      KeyTracer tracer)
      throws IOException {
    super(plan, (int) Math.min(MOST_BATCH_BYTES, poolBytes / BATCHES_PER_BUFFER));
    this.collector = collector;
    this.report = report;
    this.tracer = tracer;
    partitions = new int[bytes.length / BYTES_PER_PARTITION_NUMBER];
    openSerializers();
  }

  /** If this throws, the record is dropped and the others stay, or else all later calls fail. */
  void collect(K key, V value, int partition) throws IOException {
    if (recordStart > shipAbove || count == partitions.length || sentBytes > 0) {
      shipAll();
      collector.makeRoom(bytes.length, partitions.length);
      shipAbove = bytes.length / 4 * 3;
    }
    stage(key, value);
    if (sentBytes > 0) {
      endPieces(partition);
      return;
    }
    payloadBytes += keyLength + valueLength;
    partitions[count++] = partition;
    if (tracer != null) {
      traceLastKey();
    }
  }

  /** Also forgets the pieces of a record that its serializer did not finish. */
  void shipAll() throws IOException {
    position = recordStart;
    shipFinished();
    if (sentBytes > 0) {
      collector.dropPieces();
      sentBytes = 0;
    }
  }

  @Override
  public long steps() {
    return shippedRecords + count + sentBytes;
  }

  private void traceLastKey() {
    if (steps() % RECORDS_PER_TRACE == 0) {
      tracer.trace(bytes, recordStart - valueLength - keyLength, keyLength);
      tracer = tracer.hasEnough() ? null : tracer;
    }
  }

  @Override
  protected void ship() throws IOException {
    collector.append(bytes, recordStart, partitions, count);
    account(count, payloadBytes);
    count = 0;
    payloadBytes = 0;
  }

  @Override
  protected boolean outgrow(byte[] source, int offset, int length) throws IOException {
    sendStaged(length);
    if (length < bytes.length / 2) {
      return false;
    }
    send(source, offset, length, 0);
    return true;
  }

  private void sendStaged(int stillToCome) throws IOException {
    if (sentBytes > (long) MOST_KEY_BYTES + MOST_VALUE_BYTES) {
      throw tooLarge("more than " + sentBytes + " bytes");
    }
    send(bytes, bodyStart, position - bodyStart, stillToCome);
    position = bodyStart = 0;
  }

  private void send(byte[] source, int offset, int length, int stillToCome) throws IOException {
    try {
      if (length > 0) {
        collector.appendPiece(source, offset, length, sentBytes + length + stillToCome);
        sentBytes += length;
      }
    } catch (Throwable failure) {
      brokenBy = failure;
      throw failure;
    }
  }

  private void endPieces(int partition) throws IOException {
    sendStaged(0);
    try {
      collector.endPieces(partition, keyLength, valueLength);
      sentBytes = 0;
      account(1, (long) keyLength + valueLength);
    } catch (Throwable failure) {
      brokenBy = failure;
      throw failure;
    }
  }

  private void account(int records, long payload) {
    shippedRecords += records;
    shipAbove = -1;
    report.collected(records, payload);
  }
}
