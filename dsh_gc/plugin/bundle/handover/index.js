// Has dsh-gc remove the row of a `plugin install`, which keeps this package's own copy off.
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { promisify } from 'node:util'
import { ownEngine } from '../host/engine.js'

const BUSY = 4 // DSH holds the profile's lock while it switches a package on
const TRIES = 12

export const name = 'dsh-gc-handover'
export const inject = ['loader', 'profileContext']

/** @param {Dsh.Context} ctx */
export function apply(ctx) {
  const unloaded = new AbortController()
  const done = handOver(ctx, unloaded.signal).catch((error) => {
    if (!unloaded.signal.aborted) ctx.logger.warn(`dsh-gc: the copy of plugin install goes on. ${error}`)
  })
  ctx.effect(() => () => {
    unloaded.abort()
    return done // its engine is about to be deleted
  })
}

/**
 * @param {Dsh.Context} ctx
 * @param {AbortSignal} signal
 */
async function handOver(ctx, signal) {
  const { home, name: profile } = ctx.profileContext
  const words = ['plugin', 'uninstall', '--home', home, '--profile', profile]
  await Promise.race([ctx.loader.await(), once(signal, 'abort')]) // then it has every row
  const rows = new Map([...ctx.loader.entries()].map(({ options }) => [options.id, options]))
  if (!rows.has('dsh-gc') || rows.get('dsh-gc-package')?.disabled) return // a switch outlives an uninstall
  const engine = ownEngine()
  if (!engine) throw new Error('This package has no engine to take its place.')
  for (let tries = TRIES; !signal.aborted; tries--) {
    try {
      return await promisify(execFile)(engine, words, { windowsHide: true })
    } catch (error) {
      if (/** @type {{ code?: unknown }} */ (error).code !== BUSY || tries === 1) throw error
    }
  }
}
