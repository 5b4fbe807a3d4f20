#!/usr/bin/env node
// The `dsh-gc` command of the npm package. It only starts the engine.
import { spawn } from 'node:child_process'
import { constants } from 'node:os'
import { ownEngine, SYSTEM, VERSION } from './host/engine.js'
import { wording } from './words/wording.js'

/** @param {string} phrase */
function fail(phrase, detail = '') {
  const { t } = wording(Intl.DateTimeFormat().resolvedOptions().locale)
  console.error(t(phrase, { system: SYSTEM, version: VERSION }), detail)
  process.exit(1)
}

const engine = ownEngine() ?? fail('error.engine_missing')
const child = spawn(`${engine}`, process.argv.slice(2), { stdio: 'inherit' })
process.on('SIGINT', () => {}) // a terminal tells the engine too, which stops between two files
process.on('SIGTERM', () => child.kill())
child.on('error', error => fail('error.dsh_gc_absent', error.message))
child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code))
