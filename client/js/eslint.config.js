import js from "@eslint/js";
import ts from "typescript-eslint";

const readOnly = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  { ignores: ["dist", "src/generated", "test/hosts/next/.next"] },
  js.configs.recommended,
  { files: ["test/hosts/commonjs/*"], languageOptions: { sourceType: "commonjs" } },
  {
    files: ["test/hosts/**"],
    languageOptions: {
      globals: readOnly("AbortSignal", "fetch", "process", "Request", "URL", "console", "expect", "test"),
    },
  },
  {
    rules: {
      curly: ["error", "multi-line"],
      "max-len": ["error", { code: 120, ignoreStrings: true, ignoreTemplateLiterals: true }],
    },
  },
  ...ts.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { files: ["**/*.ts"], languageOptions: { parserOptions: { project: "test/tsconfig.json" } } },
];
