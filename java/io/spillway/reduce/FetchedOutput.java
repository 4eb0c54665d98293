package io.spillway.reduce;

import io.spillway.bridge.Upcalls;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.mapred.IFileInputStream;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleClientMetrics;

/** One attempt to fetch one map's segment. An exception from it has the segment fetched again. */
final class FetchedOutput<K, V> extends MapOutput<K, V> {
  private static final int PIECE_BYTES = 64 << 10;
  private static final long NO_TICKET = -1;

  private final OffHeapMergeManager<K, V> manager;
  private long ticket = NO_TICKET;

  FetchedOutput(OffHeapMergeManager<K, V> manager, TaskAttemptID mapId, long rawLength) {
    super(mapId, rawLength, true);
    this.manager = manager;
  }

  @Override
  public void shuffle(
      MapHost host,
      InputStream input,
      long storedLength,
      long rawLength,
      ShuffleClientMetrics metrics,
      Reporter reporter)
      throws IOException {
    if (manager.javaCodec == null) {
      fetch(new Wire(input, reporter), Math.max(0, storedLength), rawLength);
    } else {
      fetchDecoding(
          new IFileInputStream(input, storedLength, manager.plan.job), rawLength, reporter);
    }
    metrics.inputBytes(storedLength);
  }

  private void fetchDecoding(InputStream checked, long rawLength, Reporter reporter)
      throws IOException {
    Decompressor decompressor = CodecPool.getDecompressor(manager.javaCodec);
    try {
      if (decompressor != null) {
        decompressor.reset();
      }
      InputStream raw = manager.javaCodec.createInputStream(checked, decompressor);
      fetch(new Wire(raw, reporter), -1, rawLength);
      // The checksum is verified with the last byte, which the codec may have had no use for.
      byte[] rest = new byte[512];
      while (checked.read(rest) >= 0) {
        reporter.progress();
      }
    } catch (Throwable failure) {
      // The local fetcher never aborts.
      abort();
      throw failure;
    } finally {
      CodecPool.returnDecompressor(decompressor);
    }
  }

  private void fetch(Wire wire, long storedLength, long rawLength) throws IOException {
    try {
      ticket = manager.shuffle.fetch(wire, storedLength, rawLength);
    } catch (IOException failure) {
      throw manager.ownFailure(failure);
    }
    wire.end();
    if (wire.thrown instanceof Error) {
      throw (Error) wire.thrown;
    }
    if (ticket == NO_TICKET) {
      throw new IOException(
          "Spillway: cannot use the output of " + getMapId() + ": " + wire.finding, wire.thrown);
    }
  }

  @Override
  public void commit() {
    try {
      manager.shuffle.commit(ticket);
    } catch (IOException failure) {
      throw manager.ownFailure(failure);
    }
    manager.committed(getSize());
  }

  @Override
  public void abort() {
    manager.shuffle.abort(ticket);
  }

  @Override
  public String getDescription() {
    return "SPILLWAY";
  }

  private final class Wire extends Upcalls.Wire {
    private final InputStream stream;
    private final Reporter reporter;
    private Throwable thrown;
    private String finding;

    Wire(InputStream stream, Reporter reporter) {
      this.stream = stream;
      this.reporter = reporter;
    }

    @Override
    protected int read(int most) throws IOException {
      try {
        // Not before now, so that a fetcher that waits for room holds no heap.
        if (piece == null) {
          byte[] idle = manager.idlePieces.poll();
          piece = idle != null ? idle : new byte[PIECE_BYTES];
        }
        int count;
        do {
          count = stream.read(piece, 0, Math.min(most, piece.length));
        } while (count == 0);
        reporter.progress();
        return Math.max(0, count);
      } catch (Throwable failure) {
        thrown = failure;
        throw failure;
      }
    }

    void end() {
      if (piece != null) {
        manager.idlePieces.add(piece);
      }
    }

    @Override
    protected void reject(String why) {
      finding = why;
    }
  }
}
