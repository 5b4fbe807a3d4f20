// The engine that stays between jobs. On most homes, starting one takes longer than the job.
import { setTimeout as sleep } from 'node:timers/promises'
import { Child } from './child.js'
import { failure } from './failure.js'

const BUSY_MS = 1000 // about what a start would take

/** @import { Job } from './child.js' */

export class Keeper {
  #start
  #idleSeconds
  /** @type {Child | undefined} Between jobs it reads nothing, and holds no lock. */
  #idle
  /** @type {Promise<unknown> | undefined} Settles when the one that stays has done its job. */
  #busy
  /** @type {NodeJS.Timeout | undefined} */
  #timer
  #dismissals = 0

  /**
   * @param {(isInBackground: boolean) => import('node:child_process').ChildProcessWithoutNullStreams} start
   * @param {number} idleSeconds
   */
  constructor(start, idleSeconds) {
    this.#start = start
    this.#idleSeconds = idleSeconds
  }

  get isAtWork() {
    return Boolean(this.#busy)
  }

  /**
   * In the engine that stays, unless that has a long job.
   * @param {Job} job
   */
  async run(job) {
    const dismissals = this.#dismissals
    const patience = this.#busy && sleep(BUSY_MS, 'over', { ref: false })
    while (this.#busy) {
      if (await Promise.race([this.#busy, patience]) === 'over') return this.runAlone(job)
    }
    const result = this.#runAndKeep(job, dismissals).finally(() => (this.#busy = undefined))
    this.#busy = result.catch(() => {})
    return result
  }

  /**
   * In a process that ends with it.
   * @param {Job} job
   */
  async runAlone(job, isInBackground = false) {
    if (job.signal.aborted || job.isUnwanted?.()) throw failure('interrupted')
    const child = new Child(this.#start(isInBackground))
    const last = /** @type {Gc.LastLine} */ (await child.converse(job))
    if (last.must_end) this.dismiss()
    await child.end(job.patience.start)
    return last
  }

  /** Whatever the engine remembers goes with it. One that is at work ends after its job. */
  dismiss() {
    this.#dismissals++
    clearTimeout(this.#timer)
    this.#idle?.kill()
    this.#idle = undefined
  }

  /**
   * @param {Job} job
   * @param {number} dismissals
   * @returns {Promise<Gc.LastLine>}
   */
  async #runAndKeep(job, dismissals) {
    if (job.signal.aborted || job.isUnwanted?.()) throw failure('interrupted')
    const child = this.#idle ?? new Child(this.#start(false))
    this.#idle = undefined
    clearTimeout(this.#timer)
    const last = await child.converse(job)
    if (!last) return this.#runAndKeep(job, dismissals)
    if (last.must_end || dismissals !== this.#dismissals) {
      await child.end(job.patience.start)
    } else {
      this.#idle = child
      this.#timer = setTimeout(() => this.dismiss(), this.#idleSeconds * 1000).unref()
    }
    return last
  }
}
