// Prints, for each algorithm, a key set and a JWT that npm's jose has made. The issuer is the argument.
import process from "node:process";
import { exportJWK, generateKeyPair, SignJWT } from "jose";

const issuer = process.argv.at(-1);

// Each is the name in the JWT's header, and the one that its key is published under, if any.
const algorithms = [
  ["RS256", "RS256"],
  ["RS384"],
  ["RS512"],
  ["PS256", "PS256"],
  ["PS384"],
  ["PS512"],
  ["ES256", "ES256"],
  ["ES384"],
  ["ES512"],
  ["EdDSA", "EdDSA"],
  ["EdDSA", "Ed25519"],
  ["Ed25519"],
  ["Ed25519", "Ed25519"],
  ["Ed25519", "EdDSA"],
];

const made = [];
for (const [alg, published] of algorithms) {
  const { publicKey, privateKey } = await generateKeyPair(alg);
  const key = { ...(await exportJWK(publicKey)), kid: "one", alg: published };
  const token = await new SignJWT({})
    .setProtectedHeader({ alg, kid: "one" })
    .setIssuer(issuer)
    .setAudience("shop")
    .setSubject("42")
    .setIssuedAt()
    .setExpirationTime("1h")
    .sign(privateKey);
  made.push({ name: `${alg} with a key for ${published ?? "any"}`, jwks: { keys: [key] }, token });
}
console.log(JSON.stringify(made));
