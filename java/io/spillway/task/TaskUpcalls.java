package io.spillway.task;

import io.spillway.bridge.CombinerChannel;
import io.spillway.bridge.NativeWork;
import io.spillway.bridge.Upcalls;
import io.spillway.plan.JobPlan;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapOutputFile;

/** Routes the library's calls to Hadoop and to the job's code. */
final class TaskUpcalls extends Upcalls {
  private final TaskReport report;
  private final Workers workers;
  private final LocalFileSystem localFiles;
  private final MapOutputFile paths;

  // Each of these is null where the job has no use for it.
  private final KeyTracer tracer;
  private final ComparatorAdapter comparator;
  private final CombinerAdapter<?, ?> combiner;
  private final CodecAdapter codec;

  TaskUpcalls(
      MapOutputCollector.Context context,
      JobPlan<?, ?> plan,
      TaskReport report,
      Workers workers,
      KeyTracer tracer)
      throws IOException, ClassNotFoundException {
    this.report = report;
    this.workers = workers;
    this.tracer = tracer;
    localFiles = FileSystem.getLocal(plan.job);
    paths = context.getMapTask().getMapOutputFile();
    JobCodeTurn turn = new JobCodeTurn();
    comparator = plan.hasNativeOrder() ? null : new ComparatorAdapter(KeySlots.of(plan), turn);
    combiner = CombinerAdapter.of(context, plan, turn);
    codec = plan.codec.javaCodec == null ? null : new CodecAdapter(plan.codec.javaCodec);
  }

  boolean hasCombiner() {
    return combiner != null;
  }

  /** Changes while the job's comparator or combiner gets anywhere. */
  long steps() {
    return (comparator == null ? 0 : comparator.steps())
        + (combiner == null ? 0 : combiner.steps());
  }

  @Override
  protected String spillPath(int number, long size) throws IOException {
    return withFolder(paths.getSpillFileForWrite(number, size));
  }

  @Override
  protected String outputPath(long size) throws IOException {
    return withFolder(paths.getOutputFileForWrite(size));
  }

  /** Always beside the data, where the local job runner looks for it. */
  @Override
  protected String indexPath(String outputPath) {
    File data = new File(outputPath);
    String name = paths.getOutputIndexFileForWriteInVolume(new Path(data.toURI())).getName();
    return new File(data.getParentFile(), name).getPath();
  }

  private String withFolder(Path path) throws IOException {
    File file = localFiles.pathToFile(path).getAbsoluteFile();
    if (!file.getParentFile().isDirectory() && !localFiles.mkdirs(path.getParent())) {
      throw new IOException("cannot create " + file.getParent());
    }
    return file.getPath();
  }

  @Override
  protected void start(NativeWork work) {
    workers.start(work);
  }

  @Override
  protected void report(long bytesRead, long bytesWritten, float outputDone) throws IOException {
    report.advanced(bytesRead, bytesWritten, outputDone);
    checkInterrupt();
  }

  @Override
  protected void checkInterrupt() throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("the task was interrupted");
    }
  }

  @Override
  protected void interruptWorkers() {
    workers.stop();
  }

  @Override
  protected void sort(ByteBuffer keys, ByteBuffer ends, ByteBuffer order) throws IOException {
    comparator.sort(keys, ints(ends), ints(order));
  }

  @Override
  protected int merge(ByteBuffer keys, ByteBuffer ends, ByteBuffer inputs, ByteBuffer picks)
      throws IOException {
    return comparator.merge(keys, ints(ends), ints(inputs), ints(picks));
  }

  @Override
  protected void compareNeighbours(ByteBuffer keys, ByteBuffer ends, ByteBuffer signs)
      throws IOException {
    comparator.compareNeighbours(keys, ints(ends), ints(signs));
  }

  @Override
  protected int[] traces() {
    return tracer == null ? new int[0] : tracer.traces();
  }

  @Override
  protected long combine(CombinerChannel channel)
      throws IOException, InterruptedException, ClassNotFoundException {
    return combiner.combine(channel);
  }

  @Override
  protected byte[] compress(ByteBuffer raw, boolean first, boolean last) throws IOException {
    return codec.compress(raw, first, last);
  }

  private static IntBuffer ints(ByteBuffer view) {
    return view.order(ByteOrder.nativeOrder()).asIntBuffer();
  }
}
