package io.spillway.support;

import io.spillway.tool.harness.ChildJvm;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.List;

/** Runs a test's body in a JVM of its own, where it may crash, spin or need a certain heap. */
public final class Isolated {
  /** Only so that a loop without end ends. */
  private static final String LIMITS = "ulimit -c 0; ulimit -t 90";

  private Isolated() {}

  /** Its class needs a constructor without parameters. It fails by throwing. */
  public interface Body {
    void run() throws Exception;
  }

  public static void run(Class<? extends Body> body, String... jvmOptions)
      throws IOException, InterruptedException {
    Child.run(LIMITS, List.of(jvmOptions), Isolated.class, body.getName());
  }

  public static void main(String[] arguments) throws Exception {
    Constructor<? extends Body> body =
        Class.forName(arguments[0]).asSubclass(Body.class).getDeclaredConstructor();
    body.setAccessible(true);
    body.newInstance().run();
    ChildJvm.report();
  }
}
