// The types that the JSDoc in ui/ names. They stand outside that folder because all of it is served.

/** A key or a value, with one character for each byte. */
type Bytes = string;

/** What an element can be given to hold. Anything but a node or a string is left out. */
type Child = Node | string | false | null | undefined;

/** What the signed-in caller may do. */
type Rights = import("./ui/rights.js").Rights;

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

/** What stands for a value above 4 MiB: a file that is to be stored, or the version of a key that has it. */
interface LargeValue {
  size: number;
  file?: File;
  version?: string;
}

type Value = Bytes | LargeValue;

/** All that a save stores. A `ttl` comes before `expires`. */
interface Draft {
  value: Value;
  type?: string;
  meta?: string;
  ttl?: string;
  expires?: string;
}

// The API's replies, which make generate derives. Their keys, values and prefixes may come in base64.

/** A reply as `parseReply` returns it, where an entry's `meta` is the JSON as it is stored. */
type Parsed<Data> = Data extends object
  ? { [Name in keyof Data]: Name extends "meta" ? string : Parsed<Data[Name]> }
  : Data;

type Schemas = Parsed<import("../../client/js/src/generated/wire.js").components["schemas"]>;

type Replies = Schemas["Replies"];
type Entry = Schemas["Summary"];
type Page = Schemas["Page"];
type Token = Schemas["Token"];
type Grant = Schemas["Grant"];
type TrustRule = Schemas["TrustRule"];
type Index = Schemas["Index"];
type Ring = Schemas["Ring"];
type Journal = Schemas["Journal"];
type Change = Schemas["Change"];
