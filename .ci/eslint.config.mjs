import { createRequire } from "node:module";

// The Makefile installs the packages where a plain import would not look.
const require = createRequire(new URL("../.tools/js/", import.meta.url));

export default [
  require("@eslint/js").configs.recommended,
  { languageOptions: { globals: require("globals").browser } },
  {
    // One thought a line.
    rules: {
      "no-cond-assign": ["error", "always"],
      "no-multi-assign": "error",
      "no-nested-ternary": "error",
      "no-return-assign": ["error", "always"],
      "no-sequences": ["error", { allowInParentheses: false }],
    },
  },
];
