package io.spillway.bridge;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * What the library calls, from any of its threads. Its traits of the same names give the meaning.
 *
 * <p>Each {@link ByteBuffer} is a view of native memory and must not be used after the call. Only
 * the last one of {@code sort}, {@code pick} and {@code compareNeighbours} may be written to.
 */
public final class Upcalls {
  private Upcalls() {}

  /** What either side needs of the task around it. */
  public interface Host {
    String spillPath(int number, long size) throws IOException;

    /** Starts a thread that calls {@link NativeHandle#work}. */
    void startWorker();

    void interruptWorkers();

    void report(long bytesRead, long bytesWritten, float outputDone) throws IOException;

    /** Throws if this thread was interrupted, or a worker could not begin. */
    void checkAlive() throws IOException;
  }

  /** What the map side needs besides. */
  public interface MapHost {
    String outputPath(long size) throws IOException;

    String indexPath(String outputPath);

    void charge(long bytes) throws IOException;
  }

  /** The job's comparator, on many keys at a time. */
  public interface Comparator {
    void sort(ByteBuffer keys, ByteBuffer ends, ByteBuffer order) throws IOException;

    Merger merger(int inputs);

    void compareNeighbours(ByteBuffer keys, ByteBuffer ends, ByteBuffer signs) throws IOException;
  }

  /** One merge by the job's comparator. */
  public interface Merger {
    /** {@code offers} has three numbers for each: the input, its keys, and 1 if it has more. */
    int pick(boolean restart, ByteBuffer offers, ByteBuffer keys, ByteBuffer ends, ByteBuffer picks)
        throws IOException;
  }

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
    BYTES
  }

  /** How the job reads its keys. */
  public interface Tracer {
    void show(ByteBuffer key);

    /** Pairs of a {@link Call} and its value or length. */
    int[] traces();
  }

  /** The job's combiner. */
  public abstract static class Combiner {
    /** Returns the number of records written, and a length that none of their keys exceeds. */
    protected abstract long[] combine(Channel channel)
        throws IOException, InterruptedException, ClassNotFoundException;

    final long[] combine(long source, long sink)
        throws IOException, InterruptedException, ClassNotFoundException {
      Channel channel = new Channel(source, sink);
      try {
        return combine(channel);
      } finally {
        // No call, since with the stack exhausted that could fail and leave the addresses in use.
        synchronized (channel.sourceLock) {
          channel.source = 0;
        }
        synchronized (channel.sinkLock) {
          channel.sink = 0;
        }
      }
    }
  }

  /** The bytes of one segment, as they arrive. */
  public abstract static class Wire {
    /** Where {@link #read} puts them. */
    protected byte[] piece;

    /** Returns how many bytes it has put at the start of the piece, and 0 at the end. */
    protected abstract int read(int most) throws IOException;

    /** The segment is not what it should be, and is to be fetched again. */
    protected abstract void reject(String finding);
  }

  /** A codec that only the job has. */
  public interface Codec {
    Compressor compressor() throws IOException;
  }

  /** Compresses one segment. */
  public interface Compressor {
    /** Returns the bytes that are ready. */
    byte[] compress(ByteBuffer raw, boolean last) throws IOException;
  }
}
