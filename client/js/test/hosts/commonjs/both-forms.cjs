const required = require("ringkv");
const { secondaryStorage } = require("ringkv/better-auth");
require("ringkv/express-session");
require("ringkv/keyv");
require("ringkv/unstorage");

const failureOf = ({ RingKV }) => new RingKV().check("none", { if: "present" }).catch((error) => error);

async function main() {
  const imported = await import("ringkv");
  // Node 18 has no global crypto to hash a long key with.
  const longKey = process.version.repeat(100);
  await secondaryStorage().set(longKey, "found");
  const found = await (await import("ringkv/better-auth")).secondaryStorage().get(longKey);
  console.log(
    (await failureOf(required)) instanceof imported.RingKVError,
    (await failureOf(imported)) instanceof required.RingKVError,
    found === "found",
  );
}

main();
