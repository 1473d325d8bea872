// This has only to compile.

import { betterAuth } from "better-auth";
import Keyv from "keyv";
import { secondaryStorage } from "ringkv/better-auth";
import KeyvRingKV from "ringkv/keyv";

new Keyv(new KeyvRingKV(), { namespace: "pages" });
new Keyv({ store: new KeyvRingKV() });
betterAuth({ secondaryStorage: secondaryStorage() });
