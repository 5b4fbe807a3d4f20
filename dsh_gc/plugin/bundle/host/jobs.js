// Running dsh-gc's jobs, and answering what it asks of DSH on the way.
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { ownEngine, SYSTEM, VERSION } from './engine.js'
import { Failure, failure } from './failure.js'
import { lacks, roots } from './internals.js'
import { Keeper } from './keeper.js'
import { Sessions } from './sessions.js'
import { Starter } from './starter.js'
import { amend, regroup, remove, restore } from './storages.js'
import { Unsent } from './unsent.js'

const PATIENCE = { start: 60, silence: 600, cancel: 15, idle: 180 } // in seconds
const ENDING_BY_ITSELF_MS = 500
// Nobody waits for these, and they are no sign that the window is in use.
const UNASKED = ['recover', 'schedule', 'timer']
const PLANS_REMEMBERED = 32
const RECOVERY = { apply: true }
const UNFIT = ['dsh_gc_absent', 'plugin_other_version']

/**
 * @typedef {object} Options
 * @property {AbortSignal} [signal] Cancels the job.
 * @property {(progress: Gc.Progress) => void} [onProgress]
 * @property {string} [file] To read, or to write.
 * @property {boolean} [isInBackground]
 * @property {string} [caller] The session whose model asks.
 */

export class Jobs {
  #ctx
  #starter
  #keeper
  /** @type {'given' | 'own' | 'on PATH'} */
  #engine
  #patience
  #sessions
  #unsent
  #unloaded = new AbortController()
  /** @type {Promise<unknown>} The last of those that change the home, which go one at a time. */
  #queue = Promise.resolve()
  /** @type {Map<string, string[]>} What each plan covered, for dsh-gc to see if it has grown. */
  #extents = new Map()
  /** @type {unknown} What the last check of every byte found, for dsh-gc to look at again. */
  #suspects
  /** Changes with every job after which a page that shows the home is out of date. */
  version = Date.now()
  /** @type {(schedule: Gc.Schedule | null) => void} */
  onSchedule = () => {}
  #atWork = 0
  /** Cancels the job that nobody has asked for. */
  #background = new AbortController()

  /**
   * @param {Dsh.Context} ctx
   * @param {Dsh.Config} config
   */
  constructor(ctx, config) {
    this.#ctx = ctx
    const own = ownEngine()
    this.#engine = config.command ? 'given' : own ? 'own' : 'on PATH'
    this.#starter = new Starter(config.command ?? [own ?? 'dsh-gc'])
    this.#patience = { ...PATIENCE, ...config.patience }
    const start = (/** @type {boolean} */ isLow) => this.#starter.start(ctx.profileContext.home, isLow)
    this.#keeper = new Keeper(start, this.#patience.idle)
    this.#sessions = new Sessions(ctx)
    this.#unsent = new Unsent(ctx)
    ctx.effect(() => async () => {
      this.#unloaded.abort()
      this.forget()
      await this.#queue // DSH's services stay at hand until a job has put things back
      await this.#starter.allEnded()
    })
  }

  /**
   * @param {string} job
   * @param {Record<string, any>} request
   * @param {Options} [options]
   */
  run(job, request, options = {}) {
    const signal = AbortSignal.any([this.#unloaded.signal, options.signal ?? []].flat())
    const how = { ...options, signal }
    if (request.apply && !options.isInBackground) this.#background.abort()
    const result = request.apply
      ? this.#queue.then(() => this.#ready(signal)).then(() => this.#change(job, request, how))
      : this.#ready(signal).then(() => this.#converse(job, request, how))
    if (request.apply) this.#queue = result.catch(() => {})
    this.#atWork++
    return result.catch(this.#explained).finally(() => this.#atWork--)
  }

  /** The way on depends on where the engine came from. */
  #explained = (/** @type {unknown} */ error) => {
    const { code = '', detail } = error instanceof Failure ? error.body : {}
    if (this.#engine === 'own' && code === 'plugin_other_version') throw failure('engine_replaced', detail)
    if (this.#engine !== 'on PATH' || !UNFIT.includes(code)) throw error
    throw failure('engine_missing', detail, { system: SYSTEM, version: VERSION })
  }

  /**
   * At low priority. It is cancelled, and so put back, as soon as the user wants a change.
   * @param {string} job
   * @param {Record<string, any>} request
   */
  runInBackground(job, request) {
    this.#background = new AbortController()
    return this.run(job, request, { signal: this.#background.signal, isInBackground: true })
  }

  get isAtWork() {
    return this.#atWork > 0
  }

  /** A job is likely to come soon. Nobody need be told if this fails: that job will too. */
  prepare() {
    if (!this.#keeper.isAtWork) this.run('prepare', {}).catch(() => {})
  }

  /** Something may have been deleted for good, so no process is to remember it. */
  forget() {
    this.#keeper.dismiss()
  }

  /** @param {string} folder */
  guard(folder) {
    return this.#starter.guard(folder)
  }

  /** Puts back what a kill has left. The dsh-gc of the last DSH may hold the lock a little longer. */
  async recover() {
    for (const seconds of [0, 1, 2, 4, 8, 16]) {
      await sleep(seconds * 1000, undefined, { ref: false })
      try {
        return await this.run('recover', RECOVERY)
      } catch (error) {
        if (error instanceof Failure && error.body.code === 'locked') continue
        if (!this.#unloaded.signal.aborted) this.#warn(error)
        return
      }
    }
  }

  /**
   * A storage that is not open yet would be taken for a plain file. But to unload this plugin, the
   * loader waits for its jobs, so then they must not wait for it.
   * @param {AbortSignal} signal
   */
  async #ready(signal) {
    if (!signal.aborted) await Promise.race([this.#ctx.get('loader')?.await(), once(signal, 'abort')])
    if (signal.aborted) throw failure('interrupted')
  }

  /**
   * @param {string} job
   * @param {Record<string, any>} request
   * @param {Options} options
   */
  async #change(job, request, options) {
    const stopped = () => ({ has_stopped: this.#sessions.hasStoppedWork })
    let hasSucceeded = false
    try {
      const receipt = await this.#converse(job, request, options)
      hasSucceeded = receipt.failures?.length === 0
      return { ...receipt, ...stopped() }
    } catch (error) {
      const hasAnswered = error instanceof Failure && error.body.exit_code
      if (!hasAnswered) this.forget()
      if (!hasAnswered && job !== 'recover') await this.#converse('recover', RECOVERY, {}).catch(this.#warn)
      throw error instanceof Failure ? new Failure({ ...error.body, ...stopped() }) : error
    } finally {
      await this.#sessions.release(hasSucceeded).catch(this.#warn)
      this.version++
    }
  }

  /**
   * @param {string} job
   * @param {Record<string, any>} request
   * @param {Options} options
   */
  async #converse(job, request, options) {
    const ctx = this.#ctx
    const { file, caller, signal = new AbortController().signal } = options

    // One that changes the home first gets the time to put things back. Any other spares a start.
    const killing = new AbortController()
    const delay = request.apply ? this.#patience.cancel * 1000 : ENDING_BY_ITSELF_MS
    const kill = () => setTimeout(() => killing.abort(), delay).unref()
    signal.addEventListener('abort', kill)

    const missing = lacks(ctx)
    const dsh = { pid: process.pid, lacks: missing, roots: missing.includes('roots') ? null : roots(ctx) }
    const { home } = ctx.profileContext
    const calls = this.#calls(job, Boolean(request.apply), missing, { ...options, signal })
    const remembered = { extent: this.#extents.get(request.plan), suspects: this.#suspects }
    /** @type {import('./child.js').Job} */
    const talk = {
      order: { job, request, home, dsh, file, caller, ...remembered },
      version: this.#engine === 'given' ? undefined : VERSION,
      answer: async question => calls[question.call](question),
      signal: killing.signal,
      isUnwanted: () => signal.aborted && !request.apply,
      patience: this.#patience,
    }
    const keeper = this.#keeper
    const last = UNASKED.includes(job) ? keeper.runAlone(talk, options.isInBackground) : keeper.run(talk)
    const { value, extent, suspects, schedule, error }
      = await last.finally(() => signal.removeEventListener('abort', kill))
    if (schedule !== undefined) this.onSchedule(schedule)
    if (error) throw new Failure(error)
    if (signal.aborted && !request.apply) throw failure('interrupted')
    if (extent) this.#remember(value.plan, extent)
    if (suspects) {
      this.#suspects = suspects
      this.version++
    }
    return value
  }

  /**
   * @param {string} job
   * @param {boolean} changes
   * @param {string[]} missing
   * @param {Options & { signal: AbortSignal }} options
   * @returns {Record<string, (question: any) => unknown>}
   */
  #calls(job, changes, missing, { signal, onProgress }) {
    const [ctx, sessions] = [this.#ctx, this.#sessions]
    /** @type {(part: string, call: (question: any) => unknown) => (question: any) => unknown} */
    const needing = (part, call) => (question) => {
      if (missing.includes(part)) throw new Error(`this version lacks a part: ${part}`)
      return call(question)
    }
    return {
      open: () => sessions.open(),
      flush: async () => {
        if (changes) sessions.forgetNewChildren()
        const unsent = missing.includes('uploads') ? [] : await this.#unsent.list()
        return { unsent, ...await sessions.flush() }
      },
      close: needing('closing', ({ ids, prompts, mayClose }) => sessions.close(ids, prompts, mayClose)),
      remove: needing('storages', ({ unit, entries }) => remove(ctx, unit, entries)),
      restore: needing('storages', ({ unit, entries }) => restore(ctx, unit, entries)),
      amend: needing('storages', ({ unit, entries }) => amend(ctx, unit, entries)),
      regroup: needing('storages', edit => regroup(ctx, edit)),
      remember: needing('storages', ({ id, record }) => sessions.remember(id, record)),
      announce: ({ ids, areGone }) => sessions.announce(ids, areGone),
      scanned: ({ done, total }) => {
        onProgress?.({ done, total })
        return signal.aborted
      },
      reached: async ({ point }) => {
        onProgress?.({ point })
        await ctx.parallel('dsh-gc/reached', { job, point })
        return signal.aborted
      },
    }
  }

  /**
   * @param {string} plan
   * @param {string[]} extent
   */
  #remember(plan, extent) {
    this.#extents.delete(plan)
    this.#extents.set(plan, extent)
    const [oldest] = this.#extents.keys()
    if (this.#extents.size > PLANS_REMEMBERED) this.#extents.delete(oldest)
  }

  #warn = (/** @type {unknown} */ error) => this.#ctx.logger.warn(`dsh-gc: ${error}`)
}
