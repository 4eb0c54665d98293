package io.spillway.exhaustion;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.exhaustion.Trials.Kind;
import io.spillway.support.Child;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * With no heap or no stack left, a task gives the right output or an exception, and leaves nothing
 * behind. It never crashes, hangs or claims a success. {@link Trial} has the checks.
 */
@Tag("slow")
@Timeout(180)
class ExhaustionTest {
  /** Returns how many trials ended in an exception. */
  private static long run(Kind kind, String collector, int seed, int trials) throws Exception {
    List<String> options =
        List.of("-XX:+Use" + collector + "GC", "-Xmx32m", "-Xss512k", "-XX:TieredStopAtLevel=1");
    return Child.run("ulimit -c 0", options, Trials.class, kind, seed, trials)[0];
  }

  @ParameterizedTest
  @CsvSource({"G1,1", "Serial,2"})
  void theStackRunsOutInEveryPhase(String collector, int seed) throws Exception {
    assertThat(run(Kind.STACK, collector, seed, 120)).isBetween(1L, 119L);
  }

  @ParameterizedTest
  @CsvSource({"G1,1", "Serial,2"})
  void anotherThreadFillsTheHeapInEveryPhase(String collector, int seed) throws Exception {
    assertThat(run(Kind.HEAP, collector, seed, 36)).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"G1,1", "Serial,2"})
  void aCombinersExceptionIsNotLostWhileTheHeapIsFull(String collector, int seed) throws Exception {
    assertThat(run(Kind.HEAP_AND_A_THROWING_COMBINER, collector, seed, 12)).isEqualTo(12);
  }

  @ParameterizedTest
  @CsvSource({"G1,1", "Serial,2"})
  void aCombinerThatLeaksFailsTheTask(String collector, int seed) throws Exception {
    assertThat(run(Kind.LEAKING_COMBINER, collector, seed, 3)).isEqualTo(3);
  }
}
