package io.spillway.exhaustion;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.exhaustion.Tripwire.Phase;
import io.spillway.plan.Options;
import io.spillway.support.Jobs;
import io.spillway.tool.harness.ChildJvm;
import java.io.File;
import java.nio.file.Files;
import java.util.Random;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;

/** The child JVM: draws trials of one kind, and prints each first, so that a crash is named. */
final class Trials {
  /** What runs out, and how. */
  enum Kind {
    STACK,
    HEAP,
    HEAP_AND_A_THROWING_COMBINER,
    LEAKING_COMBINER
  }

  /** What a job has that runs within the collector. */
  private enum Code {
    NONE,
    COMBINER,
    COMPARATOR,
    LEARNED_COMPARATOR
  }

  private final File folder = new File("local").getAbsoluteFile();
  private final Kind kind;
  private final Random random;
  private final Shortage shortage;

  private Trials(Kind kind, long seed) {
    this.kind = kind;
    random = new Random(seed);
    shortage = kind == Kind.STACK ? new StackShortage() : new HeapShortage();
  }

  /** Takes a kind, a seed and a count. Reports how many trials failed with an exception. */
  public static void main(String[] arguments) throws Exception {
    Trials trials = new Trials(Kind.valueOf(arguments[0]), Long.parseLong(arguments[1]));
    // Hadoop would fork a chmod for it.
    Files.createDirectories(new File(trials.folder, "output").toPath());
    // A class whose initializer meets a shortage is lost for good, which would spoil later trials.
    trials.assertUnharmedTasksSucceed();
    int failed = 0;
    for (int number = 0; number < Integer.parseInt(arguments[2]); number++) {
      failed += trials.run(number) ? 0 : 1;
    }
    trials.assertUnharmedTasksSucceed();
    ChildJvm.report(failed);
  }

  private void assertUnharmedTasksSucceed() throws Exception {
    for (Code code : Code.values()) {
      assertThat(new Trial(jobWith(code), folder, new Tripwire(null, 0, shortage)).run())
          .as("a task with no shortage and " + code + " succeeds")
          .isTrue();
    }
  }

  private boolean run(int number) throws Exception {
    boolean isCombinersFault = kind != Kind.STACK && kind != Kind.HEAP;
    Phase[] phases =
        isCombinersFault ? new Phase[] {Phase.MERGE, Phase.SPILL, Phase.FLUSH} : Phase.values();
    Phase phase = phases[number % phases.length];
    Code code =
        isCombinersFault ? Code.COMBINER : Code.values()[random.nextInt(Code.values().length)];
    shortage.prepare(random);
    // The first points of these phases come before the combiner.
    int points = isCombinersFault ? 1 + random.nextInt(2) : drawPoints(phase, code);
    Tripwire wire = new Tripwire(phase, points, shortage);
    if (kind == Kind.HEAP_AND_A_THROWING_COMBINER) {
      wire.combinersOwn = new IllegalStateException("the combiner's own");
    } else if (kind == Kind.LEAKING_COMBINER) {
      wire.leakBytes = 10_000 + random.nextInt(20_000);
    }
    Trial trial = new Trial(jobWith(code), folder, wire);
    trial.isStubborn = random.nextBoolean();
    trial.isAbandoned = phase == Phase.CLOSE && random.nextInt(4) > 0;
    System.out.printf(
        "Trial %d: %s, code %s, stubborn %b, abandoned %b%n",
        number, wire, code, trial.isStubborn, trial.isAbandoned);

    boolean hasSucceeded = trial.run();
    assertThat(wire.hasTripped()).as("the shortage struck").isTrue();
    if (shortage instanceof HeapShortage heap) {
      assertThat(heap.hasThrashed()).as("went on through hundreds of full collections").isFalse();
    }
    if (isCombinersFault) {
      assertThat(hasSucceeded).as("succeeded though the combiner threw").isFalse();
    }
    return hasSucceeded || trial.isAbandoned;
  }

  /** Fewer than the phase has. A short stack would not outlast a point within {@code init}. */
  private int drawPoints(Phase phase, Code code) {
    int withinTheJobsCode =
        switch (code) {
          case NONE -> 1;
          case COMBINER -> 1 + Jobs.PARTITIONS;
          case COMPARATOR, LEARNED_COMPARATOR -> 3000;
        };
    return random.nextInt(
        switch (phase) {
          case INIT -> kind == Kind.STACK ? 1 : 10;
          case COLLECT -> Trial.STRETCHES;
          case SPILL, MERGE -> withinTheJobsCode;
          case FLUSH, CLOSE -> 1;
        });
  }

  private static JobConf jobWith(Code code) {
    JobConf job =
        Jobs.with(
            Jobs.of(Text.class, IntWritable.class),
            MRConfig.TASK_LOCAL_OUTPUT_CLASS,
            WiredCode.Paths.class,
            Options.LEARN_ORDER,
            code == Code.LEARNED_COMPARATOR);
    return switch (code) {
      case NONE -> job;
      case COMBINER -> Jobs.withCombiner(job, WiredCode.Combiner.class);
      case COMPARATOR, LEARNED_COMPARATOR -> Jobs.withComparator(job, WiredCode.Comparator.class);
    };
  }
}
