package dev.drover.launcher.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.Provider;
import java.security.Security;
import java.util.Map;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslServer;
import javax.security.sasl.SaslServerFactory;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.plain.PlainLoginModule;

/**
 * Runs in a broker as the server side of AWS_MSK_IAM. It admits a signed request that names one
 * access key, and does not verify the signature.
 */
public final class IamStandIn extends PlainLoginModule implements SaslServerFactory {
  static final String ACCESS_KEY = "AKIADUMMYFORTESTS";

  private static final String MECHANISM = "AWS_MSK_IAM";

  static {
    Provider provider = new Provider(MECHANISM, "1", "A stand-in") {};
    provider.put("SaslServerFactory." + MECHANISM, IamStandIn.class.getName());
    Security.addProvider(provider);
  }

  @Override
  public SaslServer createSaslServer(
      String mechanism, String protocol, String host, Map<String, ?> props, CallbackHandler asker) {
    return new Server();
  }

  @Override
  public String[] getMechanismNames(Map<String, ?> props) {
    return new String[] {MECHANISM};
  }

  private static final class Server implements SaslServer {
    private boolean complete;

    @Override
    public byte[] evaluateResponse(byte[] response) {
      String request = new String(response, UTF_8);
      if (!request.contains("\"" + ACCESS_KEY + "/") || !request.contains("x-amz-signature")) {
        throw new SaslAuthenticationException("Access denied");
      }
      complete = true;
      return "{\"version\":\"2020_10_22\",\"request-id\":\"1\"}".getBytes(UTF_8);
    }

    @Override
    public String getMechanismName() {
      return MECHANISM;
    }

    @Override
    public boolean isComplete() {
      return complete;
    }

    @Override
    public String getAuthorizationID() {
      return ACCESS_KEY;
    }

    @Override
    public byte[] unwrap(byte[] incoming, int offset, int length) {
      throw new IllegalStateException("No security layer");
    }

    @Override
    public byte[] wrap(byte[] outgoing, int offset, int length) {
      throw new IllegalStateException("No security layer");
    }

    @Override
    public Object getNegotiatedProperty(String name) {
      return null;
    }

    @Override
    public void dispose() {}
  }
}
