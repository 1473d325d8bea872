import js from "@eslint/js";
import ts from "typescript-eslint";

export default [
  { ignores: ["dist"] },
  js.configs.recommended,
  { rules: { "max-len": ["error", { code: 120, ignoreStrings: true, ignoreTemplateLiterals: true }] } },
  ...ts.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { files: ["**/*.ts"], languageOptions: { parserOptions: { project: "test/tsconfig.json" } } },
];
