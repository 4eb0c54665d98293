package io.spillway.bridge;

import java.io.IOException;

/** The library's map side. Its calls must come one at a time. */
public final class NativeCollector extends NativeHandle {
  /** The library must be loaded. */
  public NativeCollector(NativeSettings.ForMap settings) throws IOException {
    super(open(settings));
    expect(Natives.isHealthy(handle));
  }

  /** To be called between records, with the size of the largest batch. */
  public void makeRoom(int length, int count) throws IOException {
    expect(makeRoom(handle, length, count));
  }

  /** Takes whole records in IFile framing, and a partition for each. */
  public void append(byte[] records, int length, int[] partitions, int count) throws IOException {
    expect(append(handle, records, length, partitions, count));
  }

  /** Takes more of the key and value of a record that has at least {@code leastTotal} bytes. */
  public void appendPiece(byte[] bytes, int offset, int length, long leastTotal)
      throws IOException {
    expect(appendPiece(handle, bytes, offset, length, leastTotal));
  }

  public void endPieces(int partition, int keyLength, int valueLength) throws IOException {
    expect(endPieces(handle, partition, keyLength, valueLength));
  }

  public void dropPieces() throws IOException {
    expect(dropPieces(handle));
  }

  /** Writes the map output. */
  public Summary finish() throws IOException {
    long[] figures = new long[Summary.FIGURES];
    String order = finish(handle, figures);
    expect(order != null);
    return new Summary(order, figures);
  }

  private static native long open(NativeSettings.ForMap settings);

  private static native boolean makeRoom(long handle, int length, int count);

  private static native boolean append(
      long handle, byte[] records, int length, int[] partitions, int count);

  private static native boolean appendPiece(
      long handle, byte[] bytes, int offset, int length, long leastTotal);

  private static native boolean endPieces(
      long handle, int partition, int keyLength, int valueLength);

  private static native boolean dropPieces(long handle);

  private static native String finish(long handle, long[] figures);
}
