// The scripts are joined into one, so names that one file takes from another are left to tsc.
const errors = `array-callback-return eqeqeq no-cond-assign no-constant-binary-expression no-dupe-else-if no-dupe-keys no-eval no-fallthrough
  no-implied-eval no-new-func no-self-compare no-shadow no-unreachable no-unsafe-optional-chaining no-useless-escape no-var prefer-const use-isnan`;

export default [{
  files: ['**/assets/*.js'],
  languageOptions: { sourceType: 'script' },
  rules: {
    ...Object.fromEntries(errors.split(/\s+/).map((rule) => [rule, 'error'])),
    'no-unused-vars': ['error', { vars: 'local' }],
    'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'write'].map((property) => ({
      property, message: 'Evidence must stay text: build nodes with el().',
    }))],
  },
}];
