import js from '@eslint/js'
import stylistic from '@stylistic/eslint-plugin'
import globals from 'globals'

const IN_THE_BROWSER = ['dsh_gc/plugin/bundle/client.js', '**/page/**/*.js']

export default [
  { ignores: ['.venv', 'dist'] },
  js.configs.recommended,
  stylistic.configs.customize({ braceStyle: '1tbs' }),
  { rules: { 'eqeqeq': 'error', 'prefer-const': 'error', '@stylistic/max-len': ['error', 110] } },
  { files: IN_THE_BROWSER, languageOptions: { globals: globals.browser } },
  { ignores: IN_THE_BROWSER, languageOptions: { globals: globals.nodeBuiltin } },
]
