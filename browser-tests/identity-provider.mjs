// A real OpenID Connect provider, with a login page that takes any name.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { require } from "./rig.mjs";

const { default: Provider } = await import(require.resolve("oidc-provider"));

export const SECRET = "the-client's-secret";
const GROUPS = { ann: ["engineers"], bob: ["engineers"], vic: ["auditors"], admin: ["engineers"] };

/** Listens at once, so that a gateway can be told its URL, and answers 503 until it is opened. */
export async function identityProvider() {
  let handle = (_, response) => response.writeHead(503).end();
  const http = createServer((request, response) => handle(request, response));
  await once(http.listen(0, "127.0.0.1").unref(), "listening");
  // Another site than the gateway's, as it is in real life.
  const issuer = `http://localhost:${http.address().port}`;
  return {
    issuer,
    open(gateway) {
      const provider = new Provider(issuer, configuration(gateway));
      const rest = provider.callback();
      handle = (request, response) =>
        request.url.startsWith("/interaction/")
          ? logIn(provider, request, response)
          : rest(request, response);
    },
    /** A service's token. */
    async token(client, resource) {
      const answer = await fetch(`${issuer}/token`, {
        method: "POST",
        body: new URLSearchParams({
          grant_type: "client_credentials",
          client_id: client,
          client_secret: SECRET,
          resource,
        }),
      });
      return (await answer.json()).access_token;
    },
  };
}

function configuration(gateway) {
  const service = (id) => ({
    client_id: id,
    client_secret: SECRET,
    token_endpoint_auth_method: "client_secret_post",
    grant_types: ["client_credentials"],
    response_types: [],
  });
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return {
    clients: [
      {
        client_id: "drover",
        client_secret: SECRET,
        redirect_uris: [`${gateway}/v1/oidc/callback`],
      },
      ...["builder", "brief", "stranger"].map(service),
    ],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["a key for cookies"] },
    pkce: { required: () => true },
    claims: { openid: ["sub"], profile: ["groups"], email: ["email"] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, groups: GROUPS[sub] ?? [] }),
    }),
    ttl: {
      ClientCredentials: (_, __, client) => (client.clientId === "brief" ? 5 : 600),
      AccessToken: 600,
      IdToken: 600,
      Grant: 600,
      Interaction: 600,
      Session: 600,
    },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }),
      },
    },
  };
}

async function logIn(provider, request, response) {
  const accountId = new URL(request.url, provider.issuer).searchParams.get("name");
  if (!accountId) {
    response.setHeader("Content-Type", "text/html");
    return response.end(
      '<link rel="icon" href="data:,"><form><input name="name" aria-label="Name"></form>',
    );
  }
  const grant = new provider.Grant({ accountId, clientId: "drover" });
  grant.addOIDCScope("openid profile email");
  return provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}
