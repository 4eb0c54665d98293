package io.spillway.task;

import io.spillway.bridge.NativeSorter;
import io.spillway.plan.JobPlan;
import java.io.IOException;

/** Sends the mapper's records to the library in batches, and a large one in pieces. */
final class MapStager<K, V> extends RecordStager<K, V> {
  private static final int MOST_BATCH_BYTES = 128 << 10;

  /** A batch and its bookkeeping must fit a small part of even the smallest buffer. */
  private static final int BATCHES_PER_BUFFER = 32;

  private static final int BYTES_PER_PARTITION_NUMBER = 16;

  final Bufferfuls bufferfuls;

  private final NativeSorter sorter;
  private final TaskReport report;
  private final int[] partitions;
  private int count;
  private int payloadBytes;
  private long shippedRecords;

  /** {@code tracer} may be null. */
  MapStager(
      JobPlan<K, V> plan, NativeSorter sorter, long poolBytes, TaskReport report, KeyTracer tracer)
      throws IOException {
    super(plan, (int) Math.min(MOST_BATCH_BYTES, poolBytes / BATCHES_PER_BUFFER));
    this.sorter = sorter;
    this.report = report;
    bufferfuls = new Bufferfuls(plan.sort);
    partitions = new int[bytes.length / BYTES_PER_PARTITION_NUMBER];
    keyWriter.tracer = tracer;
  }

  void collect(K key, V value, int partition) throws IOException {
    if (keyWriter.tracer != null) {
      collectTracing(key, value, partition);
    } else {
      add(key, value, partition);
    }
  }

  /** Changes with every record. */
  long steps() {
    return shippedRecords + count;
  }

  private void collectTracing(K key, V value, int partition) throws IOException {
    try {
      add(key, value, partition);
    } catch (KeyTracer.Refused refused) {
      keyWriter.tracer = null;
      add(key, value, partition);
      return;
    }
    if (keyWriter.tracer.hasEnough()) {
      keyWriter.tracer = null;
    }
  }

  private void add(K key, V value, int partition) throws IOException {
    try {
      stage(key, value);
    } catch (Throwable failure) {
      dropPieces();
      throw failure;
    }
    if (sentBytes > 0) {
      endPieces(partition);
      return;
    }
    payloadBytes += keyLength + valueLength;
    partitions[count] = partition;
    if (++count == partitions.length) {
      shipFinished();
    }
  }

  @Override
  void ship() throws IOException {
    sorter.append(bytes, recordStart, partitions, count);
    account(count, payloadBytes);
    count = 0;
    payloadBytes = 0;
  }

  @Override
  boolean outgrow(byte[] source, int offset, int length) throws IOException {
    sendStaged(length);
    if (length < bytes.length / 2) {
      return false;
    }
    sorter.appendPiece(source, offset, length, sentBytes + length);
    sentBytes += length;
    return true;
  }

  private void sendStaged(int stillToCome) throws IOException {
    int staged = position - bodyStart;
    if (sentBytes > (long) MOST_KEY_BYTES + MOST_VALUE_BYTES) {
      throw tooLarge("more than " + sentBytes + " bytes");
    }
    sorter.appendPiece(bytes, bodyStart, staged, sentBytes + staged + stillToCome);
    sentBytes += staged;
    position = bodyStart = 0;
  }

  private void endPieces(int partition) throws IOException {
    sendStaged(0);
    sentBytes = 0;
    sorter.endPieces(partition, keyLength, valueLength);
    account(1, (long) keyLength + valueLength);
  }

  private void dropPieces() throws IOException {
    if (sentBytes > 0) {
      sentBytes = 0;
      sorter.dropPieces();
    }
  }

  private void account(int records, long payload) throws IOException {
    shippedRecords += records;
    try {
      report.collected(records, payload);
      bufferfuls.add(records, payload);
    } catch (Throwable failure) {
      throw sorter.fail(failure);
    }
  }
}
