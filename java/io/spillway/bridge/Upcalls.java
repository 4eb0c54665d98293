package io.spillway.bridge;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * What the library calls, from any of its threads. The traits in {@code src/host.rs} and {@code
 * src/comparator.rs} give the meaning.
 *
 * <p>Each {@link ByteBuffer} is a view of native memory and must not be used after the call. Only
 * the last one of {@code sort}, {@code merge} and {@code compareNeighbours} may be written to.
 */
public abstract class Upcalls {
  /** The calls of a trace. The library knows them by their ordinals. */
  public enum Call {
    END_OF_KEY,
    BOOLEAN,
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    UTF,
    BYTES
  }

  private volatile NativeSorter sorter;

  protected abstract String spillPath(int number, long size) throws IOException;

  protected abstract String outputPath(long size) throws IOException;

  protected abstract String indexPath(String outputPath);

  /** Unless this throws, {@code work} must be run or discarded. */
  protected abstract void start(NativeWork work);

  protected abstract void interruptWorkers();

  protected abstract void report(long bytesRead, long bytesWritten, float outputDone)
      throws IOException;

  protected abstract void checkInterrupt() throws IOException;

  protected abstract void sort(ByteBuffer keys, ByteBuffer ends, ByteBuffer order)
      throws IOException;

  protected abstract int merge(
      ByteBuffer keys, ByteBuffer ends, ByteBuffer inputs, ByteBuffer picks) throws IOException;

  protected abstract void compareNeighbours(ByteBuffer keys, ByteBuffer ends, ByteBuffer signs)
      throws IOException;

  /** Pairs of a {@link Call} and its value or length. */
  protected abstract int[] traces();

  /** Returns the number of records written. */
  protected abstract long combine(CombinerChannel channel)
      throws IOException, InterruptedException, ClassNotFoundException;

  /** Returns the bytes that are ready. {@code first} and {@code last} mark a segment's ends. */
  protected abstract byte[] compress(ByteBuffer raw, boolean first, boolean last)
      throws IOException;

  final void attach(NativeSorter owner) {
    sorter = owner;
  }

  final void execute(long work) {
    start(new NativeWork(work, sorter));
  }

  final long combine(long input, long output)
      throws IOException, InterruptedException, ClassNotFoundException {
    CombinerChannel channel = new CombinerChannel(input, output);
    try {
      return combine(channel);
    } finally {
      channel.revoke();
    }
  }
}
