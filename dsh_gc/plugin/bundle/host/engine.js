// Finding the engine: the dsh-gc program that does the plugin's jobs.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'

export const SYSTEM = `${process.platform}-${process.arch}`
/** @type {string} */
export const VERSION = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8')).version

/**
 * The path of the one that came with this package: inside an offline one, or else beside it. An optional
 * dependency that could not be fetched is left out in silence, so there may be none.
 */
export function ownEngine() {
  const program = process.platform === 'win32' ? 'dsh-gc.exe' : 'dsh-gc'
  for (const folder of [`../engines/${SYSTEM}`, `dsh-gc-${SYSTEM}`]) {
    try {
      return createRequire(import.meta.url).resolve(`${folder}/app/${program}`)
    } catch {
      // not there
    }
  }
}
