import { AdminOperations } from "./admin.js";
import type { Key } from "./bytes.js";
import type * as Wire from "./generated/wire.js";
import type { Duration } from "./time.js";
import type { Cancellable } from "./transport.js";
import { fromWire, optionsObject, toWire, type FromWire } from "./wire.js";

/** A right to the keys under a prefix. */
export interface Grant {
  /** "" is every key. In a trust rule it may name claims, as in "user:{sub}:". */
  prefix: Key;
  access: "read" | "write";
  /** Also allows reading the past and, with `write`, reverting. */
  history?: boolean;
  /** The most bytes that a new value may have. */
  maxSize?: number;
}

/** What a token and a trust rule may have beside their grants. Replies give the durations in seconds. */
interface Terms<Time> {
  /** Lets it mint tokens, which live for at most this long. */
  mint?: Time;
  /** How many writes it may make in a minute. */
  rate?: number;
  /** The expiry of its puts that name none. */
  defaultTtl?: Time;
}

export interface TokenScope {
  name: string;
  access: "read" | "write" | "admin";
  prefix?: Key;
}

export type TokenDefinition = Terms<Duration> & { ttl?: Duration } & (
    | (TokenScope & { grants?: undefined })
    | { name: string; grants: readonly Grant[]; access?: undefined; prefix?: undefined }
  );

/** Its `access` is the highest of its grants. */
export interface Token extends TokenScope, Terms<number> {
  grants?: Grant[];
  created?: Date;
  expires?: Date;
  /** After a rotation, until when the old secret works. */
  graceUntil?: Date;
}

/** A token with its secret, which is shown only once. */
export interface NewToken extends Token {
  token: string;
}

export interface MintOptions {
  /** Whom it is for. A client that sends a JWT gives none. */
  subject?: string;
  grants: readonly Grant[];
  ttl: Duration;
  rate?: number;
}

/** It has an `issuer` and `claims`, or else is `public`. */
export interface TrustDefinition<Time = Duration> extends Terms<Time> {
  name: string;
  grants: readonly Grant[];
  issuer?: string;
  /** What each claim must equal, or a list of which it must equal one. */
  claims?: Record<string, string | readonly string[]>;
  anySubject?: boolean;
  /** The issuer's public keys, so that none are fetched. */
  jwks?: object;
  /** Lets requests with no token get and list. */
  public?: boolean;
}

export type TrustRule = TrustDefinition<number>;

function spellGrants<Fields extends { grants?: readonly Grant[] }>(fields: Fields) {
  return { ...fields, grants: fields.grants?.map(toWire) };
}

function readWithGrants<Data extends { grants?: Wire.Grant[] }>(wire: Data) {
  const grants = (wire.grants ?? []).map((grant) => ({ prefix: "", ...fromWire(grant) }) as Grant);
  return { ...(fromWire(wire) as Omit<FromWire<Data>, "grants">), grants };
}

/** The operations that say who may call. Each is the API's operation of the like name. */
export class AccessOperations extends AdminOperations {
  async createToken(definition: TokenDefinition & Cancellable): Promise<NewToken> {
    return readWithGrants(await this.transport.call("token.create", spellGrants(definition)));
  }

  async tokens(options: Cancellable = {}): Promise<Token[]> {
    const { tokens } = await this.transport.call("token.list", { ...options });
    return tokens.map(readWithGrants);
  }

  /** Gives a token a new secret. The old one works for `grace`: by default an hour, or the token's `mint`. */
  async rotateToken(name: string, options: { grace?: Duration } & Cancellable = {}): Promise<NewToken> {
    return readWithGrants(await this.transport.call("token.rotate", { ...options, name }));
  }

  revokeToken(name: string, options: Cancellable = {}): Promise<{ name: string }> {
    return this.transport.call("token.revoke", { ...options, name });
  }

  async whoami(options: Cancellable = {}): Promise<Token> {
    return readWithGrants(await this.transport.call("whoami", { ...options }));
  }

  /** Makes a short-lived token with some of this client's rights. */
  async mintToken(options: MintOptions & Cancellable): Promise<NewToken & { expires: Date }> {
    return readWithGrants(await this.transport.call("token.mint", spellGrants(options)));
  }

  /** Ends this client's own minted token, or all that it has minted for a `subject`, within 10 seconds. */
  async endToken(options: { subject?: string } & Cancellable = {}): Promise<{ name: string }> {
    return this.transport.call("token.end", { ...optionsObject(options, '{ subject: "42" }') });
  }

  async createTrust(definition: TrustDefinition & Cancellable): Promise<TrustRule> {
    return readWithGrants(await this.transport.call("trust.create", spellGrants(definition)));
  }

  async trusts(options: Cancellable = {}): Promise<TrustRule[]> {
    const { rules } = await this.transport.call("trust.list", { ...options });
    return rules.map(readWithGrants);
  }

  /** Ends a rule within 10 seconds, and returns it as it was. */
  async dropTrust(name: string, options: Cancellable = {}): Promise<TrustRule> {
    return readWithGrants(await this.transport.call("trust.drop", { ...options, name }));
  }
}
