import { connection } from "next/server";
import { RingKV } from "ringkv";

const kv = new RingKV();

export default async function Counter() {
  await connection();
  const first = await kv.incr("next:visits");
  const second = await kv.incr("next:visits");
  const read = await kv.get("next:visits", { maxAge: 1 });
  return `${first.count} ${second.count} ${read.text()}`;
}
