import js from "@eslint/js";
import globals from "globals";

// Run from the repository's root, against which these paths are resolved.
export default [
  js.configs.recommended,
  {
    files: ["crates/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      // Pages' values must stay text.
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
];
