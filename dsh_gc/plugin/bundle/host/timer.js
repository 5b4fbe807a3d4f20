// Starting a tidy when dsh-gc has said that one is due, and DSH has nothing better to do.
import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { activityOf } from './events.js'

/** @import { Jobs } from './jobs.js' */

const LOOK_MS = 3000
const EDITING_MS = 20_000 // an editor may save a rule that is half typed
const FAILED_MS = 3_600_000

export class Timer {
  #ctx
  #jobs
  #ready
  /** @type {Gc.Schedule | null} */
  #schedule = null
  /** When the settings and the journals had changed, as of that schedule. */
  #stamps
  #notBefore = 0
  #isLooking = true
  /** @type {Set<string>} */
  #told = new Set()

  /**
   * @param {Dsh.Context} ctx
   * @param {Jobs} jobs
   */
  constructor(ctx, jobs) {
    this.#ctx = ctx
    this.#jobs = jobs
    this.#stamps = this.#stamp()
    jobs.onSchedule = (schedule) => {
      this.#schedule = schedule
      this.#stamps = this.#stamp()
    }
    this.#ready = jobs.recover().finally(() => (this.#isLooking = false))
    ctx.effect(() => {
      const timer = setInterval(() => void this.#look(), LOOK_MS).unref()
      return () => clearInterval(timer)
    })
  }

  /** For a tab that has just come into use. Each notice is given to one tab only. */
  async news() {
    await this.#ready
    const news = this.#schedule?.news
    if (!news || news.runs.every(run => this.#told.has(run))) return {}
    for (const run of news.runs) this.#told.add(run)
    void this.#jobs.run('schedule', { told: news.runs }).catch(() => {}) // then it is told again
    return { news }
  }

  async #look() {
    if (this.#isLooking || this.#jobs.isAtWork) return
    this.#isLooking = true
    try {
      const [[settings, journals], now] = await Promise.all([this.#stamps, this.#stamp()])
      if (settings !== now[0]) this.#notBefore = performance.now() + EDITING_MS
      if (settings !== now[0] || journals !== now[1]) { // by a terminal, an editor or another DSH
        this.#stamps = Promise.resolve(now)
        if (journals !== now[1]) this.#jobs.forget()
        await this.#jobs.run('schedule', {})
      } else if (this.#isDue() && await this.#isIdle()) {
        await this.#tidy()
      }
    } catch (error) {
      this.#ctx.logger.warn(`dsh-gc: ${error}`)
    } finally {
      this.#isLooking = false
    }
  }

  async #tidy() {
    const before = this.#schedule?.due
    try {
      await this.#jobs.runInBackground('timer', { apply: true })
    } finally { // a run that could leave no record would be due again at once
      if (this.#schedule?.due === before) this.#notBefore = performance.now() + FAILED_MS
    }
  }

  #isDue() {
    return (this.#schedule?.due ?? Infinity) <= Date.now() && this.#notBefore <= performance.now()
  }

  async #isIdle() {
    const work = await Promise.all(this.#ctx.sessions.list().map(({ id }) => activityOf(this.#ctx, id)))
    return !work.flat().includes('turn') && !this.#jobs.isAtWork
  }

  #stamp() {
    const folder = join(this.#ctx.profileContext.home, 'plugin-data', 'dsh-gc')
    return Promise.all(['config.toml', 'journals'].map(name =>
      stat(join(folder, name)).then(({ mtimeMs }) => mtimeMs, () => 0)))
  }
}
