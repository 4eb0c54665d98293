package io.spillway.task;

import io.spillway.bridge.Upcalls;
import io.spillway.jobcode.Workers;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.util.DiskChecker.DiskErrorException;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.Progressable;

/** Gives the library the threads, disks and progress reports of the task around it. */
public abstract class TaskHost implements Upcalls.Host {
  public final Workers workers = new Workers();
  protected final FileSystem.Statistics fileStatistics;

  private final LocalFileSystem localFiles;
  private final String localFolders;
  private final Progressable reporter;
  private final Progress mergePhase;

  /** Hadoop's choice of a disk with room for so many bytes. */
  protected interface Allocator {
    Path allocate(long size) throws IOException;
  }

  @SuppressWarnings("deprecation") // Task reads these statistics, and no newer call finds them.
  protected TaskHost(Configuration job, Progressable reporter, Progress mergePhase)
      throws IOException {
    this.reporter = reporter;
    this.mergePhase = mergePhase;
    localFolders = job.get(MRConfig.LOCAL_DIR);
    localFiles = FileSystem.getLocal(job);
    FileSystem raw = localFiles.getRaw();
    fileStatistics = FileSystem.getStatistics(raw.getUri().getScheme(), raw.getClass());
  }

  /**
   * The size is an upper bound, since a codec or combiner may leave little of it. So if no disk has
   * that much, this finds about the emptiest, and only a write that does not fit is a failure.
   */
  protected final String pathFor(long size, Allocator allocator) throws IOException {
    Path path = null;
    for (long asked = size; path == null; asked = asked / 4 * 3) {
      try {
        path = allocator.allocate(asked);
      } catch (DiskErrorException noRoom) {
        if (asked == 0) {
          throw new IOException("none of " + localFolders + " can be written to", noRoom);
        }
      }
    }
    File file = localFiles.pathToFile(path).getAbsoluteFile();
    if (!file.getParentFile().isDirectory() && !localFiles.mkdirs(path.getParent())) {
      throw new IOException("cannot create " + file.getParent());
    }
    return file.getPath();
  }

  protected boolean endsTaskIfInterrupted(Thread thread) {
    return true;
  }

  @Override
  public void startWorker() {
    workers.start();
  }

  @Override
  public final void interruptWorkers() {
    workers.interrupt();
  }

  @Override
  public void report(long bytesRead, long bytesWritten, float outputDone) throws IOException {
    fileStatistics.incrementBytesRead(bytesRead);
    fileStatistics.incrementBytesWritten(bytesWritten);
    if (outputDone > 0) {
      mergePhase.set(Math.min(1, outputDone));
    }
    reporter.progress();
    checkAlive();
  }

  @Override
  public final void checkAlive() throws IOException {
    if (Thread.currentThread().isInterrupted() && endsTaskIfInterrupted(Thread.currentThread())) {
      throw new InterruptedIOException("the task was interrupted");
    }
    workers.throwIfOneFailed();
  }
}
