package dev.lakestream.bookkeeper.internal;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslHandler;
import java.security.NoSuchAlgorithmException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.apache.bookkeeper.conf.AbstractConfiguration;
import org.apache.bookkeeper.tls.SecurityHandlerFactory;

/**
 * TLS with the JVM's own trust and key stores. BookKeeper's factory would install Bouncy Castle for
 * the whole JVM.
 */
public final class JdkTls implements SecurityHandlerFactory {
  @Override
  public String getHandlerName() {
    return "tls";
  }

  @Override
  @SuppressWarnings("rawtypes") // as declared
  public void init(
      NodeType type, AbstractConfiguration configuration, ByteBufAllocator allocator) {}

  @Override
  public SslHandler newTLSHandler() {
    throw new UnsupportedOperationException("Only a server does not know its peer");
  }

  @Override
  public SslHandler newTLSHandler(String host, int port) {
    try {
      SSLEngine engine = SSLContext.getDefault().createSSLEngine(host, port);
      engine.setUseClientMode(true);
      SSLParameters parameters = engine.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      engine.setSSLParameters(parameters);
      return new SslHandler(engine);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Cannot set up TLS. Check the properties javax.net.ssl.*", e);
    }
  }
}
