// The types that the JSDoc in ui/ names. They stand outside that folder because all of it is served.

/** A key or a value, with one character for each byte. */
type Bytes = string;

/** What an element can be given to hold. Anything but a node or a string is left out. */
type Child = Node | string | false | null | undefined;

/** What the signed-in token may do, and the prefix within which. */
interface Rights {
  name: string;
  prefix: Bytes;
  canWrite: boolean;
  isAdmin: boolean;
}

/** What follows the # in the page's URL. */
interface Address {
  view: string;
  key?: Bytes;
  prefix?: Bytes;
}

/** A view is built once, so it keeps what was typed and opened. `enter` brings it up to date at each visit. */
interface View {
  parts: Child[];
  enter(address: Address): unknown;
}

/** What the right-hand side of the Keys view can ask of that view. */
interface Pane {
  rights: Rights;
  /** Shows again what the address names. */
  reload(): void;
  /** Tells of a write under a key or a prefix, and goes on to show a key, a report of the write, or both. */
  changed(path: Bytes, next: { show?: Bytes; report?: HTMLElement }): void;
  /** Shows an editor. */
  edit(form: HTMLElement): void;
}

/** One key, or the keys under a prefix. */
type Scope = { key: Bytes; prefix?: undefined } | { key?: undefined; prefix: Bytes };

/** A revision of a journal, or a time in RFC 3339. */
type JournalPoint = number | string;

/** Fields of a request that are JSON text already. An empty one is left out. */
type RawFields = Record<string, string | undefined>;

/** All that a save stores. A `ttl` comes before `expires`. */
interface Draft {
  value: Bytes;
  type?: string;
  meta?: string;
  ttl?: string;
  expires?: string;
}

// The API's replies. Their keys, values and prefixes may come in base64, so `bytesOf` reads those.

interface Entry {
  version: string;
  size: number;
  modified: string;
  expires?: string;
  type?: string;
  /** The JSON as it is stored. */
  meta?: string;
}

interface Page {
  entries: Entry[];
  prefixes?: string[];
  prefixes64?: string[];
  cursor?: string;
}

interface Token {
  name: string;
  access: "read" | "write" | "admin";
  expires?: string;
  default_ttl?: number;
  grace_until?: string;
  token?: string;
}

interface Index {
  name: string;
  field?: string;
  fields?: string[];
  paths?: string[];
  escapes?: boolean;
  each?: boolean;
  unique: boolean;
  clustered: boolean;
  ignore_case: boolean;
  state: string;
  error?: string;
}

interface Ring {
  nodes: { name: string; share: number }[];
  arcs?: { end: number; node: string }[];
  owner?: string;
  position?: number;
  wanted?: string[];
  change?: { from: string[]; to: string[]; step: string; scanned: number; moved: number };
}

interface Journal {
  name: string;
  keep: string;
  state: string;
  revision: number;
}

interface Change {
  revision: number;
  kind: "put" | "touch" | "delete";
  by: string;
  at: string;
  entry?: Entry;
  previous?: Entry;
  erased?: boolean;
}

interface Replies {
  get: Entry;
  delete: object;
  list: Page;
  count: { keys: number; bytes: number; cursor?: string };
  purge: { deleted: number; cursor?: string };
  query: Page & { count: number };
  ring: Ring;
  whoami: Token;
  history: { changes: Change[]; cursor?: string };
  changes: { changes: Change[]; cursor: string; revision: number; more?: boolean };
  revert: { reverted: string[]; reverted64?: string[]; refused: { code: string }[]; revision: number; cursor?: string };
  "index.list": { indexes: Index[] };
  "index.create": Index;
  "index.drop": Index;
  "journal.list": { journals: Journal[] };
  "journal.create": Journal;
  "journal.drop": Journal;
  "token.list": { tokens: Token[] };
  "token.create": Token;
  "token.rotate": Token;
  "token.revoke": Token;
}
