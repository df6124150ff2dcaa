package dev.lakestream.materialize.copies;

import dev.lakestream.materialize.spi.Target;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/** Lets a test step in around each call on a target. */
public final class Hooks {
  private Hooks() {}

  /** Is told the method's name. What it throws, the call throws. */
  public interface Hook {
    void at(String method) throws IOException;
  }

  public static Target around(Target real, Hook before, Hook after) {
    return (Target)
        Proxy.newProxyInstance(
            Target.class.getClassLoader(),
            new Class<?>[] {Target.class},
            (proxy, method, arguments) -> {
              // These declare no IOException.
              boolean mayFail = method.getExceptionTypes().length > 0;
              try {
                if (mayFail) {
                  before.at(method.getName());
                }
                Object result = method.invoke(real, arguments);
                if (mayFail) {
                  after.at(method.getName());
                }
                return result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }
}
