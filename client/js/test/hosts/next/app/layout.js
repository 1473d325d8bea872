import { createElement } from "react";

// This has Next.js cache every request that it sees, a POST too.
export const fetchCache = "force-cache";

export default function Layout({ children }) {
  return createElement("html", null, createElement("body", null, createElement("main", null, children)));
}
