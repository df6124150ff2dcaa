package dev.lakestream.flink;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.rpc.RpcSystemLoader;
import org.apache.flink.runtime.rpc.pekko.PekkoRpcSystemLoader;

/**
 * Gives all MiniClusters of a JVM the same classes of Pekko, which each would otherwise unpack,
 * load and compile again. Each cluster still has actors of its own. Flink finds this as a service.
 */
public final class SharedRpcSystemLoader implements RpcSystemLoader {
  private static final RpcSystem PEKKO =
      new PekkoRpcSystemLoader().loadRpcSystem(new Configuration());

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(PEKKO::close));
  }

  /** Before Flink's own, at 0. */
  @Override
  public int getLoadPriority() {
    return -1;
  }

  @Override
  public RpcSystem loadRpcSystem(Configuration config) {
    return (RpcSystem)
        Proxy.newProxyInstance(
            RpcSystem.class.getClassLoader(),
            new Class<?>[] {RpcSystem.class},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals("close") ? null : method.invoke(PEKKO, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }
}
