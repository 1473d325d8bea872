// The build renders this. Its fetch is the app's own, so Next.js calls the cache handler for it.
export default async function Static() {
  const response = await fetch(`${process.env.KV_URL}/_/health`);
  return response.ok ? "healthy" : `status ${response.status}`;
}
