// Runs npm's oidc-provider on loopback, with one client that gets JWTs for the audience "shop".
// A request to /rotate makes it sign with a new key. It then still publishes the one before.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";

const week = 7 * 24 * 3600;

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;

let keys = [];
let handle;

async function rotate() {
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const key = { ...(await exportJWK(privateKey)), kid: randomUUID() };
  keys = [key, ...keys.slice(0, 1)];
  const shop = { scope: "", audience: "shop", accessTokenFormat: "jwt", jwt: { sign: { alg: "RS256", kid: key.kid } } };
  const provider = new Provider(issuer, {
    jwks: { keys },
    clients: [{ client_id: "job", client_secret: "secret", grant_types: ["client_credentials"], redirect_uris: [], response_types: [] }],
    ttl: { ClientCredentials: week },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: { defaultResource: () => "urn:shop", getResourceServerInfo: () => shop },
    },
  });
  handle = provider.callback();
}

await rotate();
server.on("request", async (request, response) => {
  if (request.url === "/rotate") {
    await rotate();
    response.end();
  } else {
    handle(request, response);
  }
});
console.log(`listening on ${issuer}`);
