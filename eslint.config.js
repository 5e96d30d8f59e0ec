import js from "@eslint/js";
import globals from "globals";

const AS_TEXT = "Users' names reach the page as text only: use html`` templates.";

export default [
  { ignores: ["**/*", "!static/", "!static/**", "!scripts/", "!scripts/**", "static/vendor/"] },
  js.configs.recommended,
  { files: ["scripts/**"], languageOptions: { globals: globals.node } },
  {
    files: ["static/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "smart"],
      "max-lines": ["error", 400],
      "no-eval": "error",
      "no-shadow": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: AS_TEXT,
        })),
      ],
    },
  },
];
