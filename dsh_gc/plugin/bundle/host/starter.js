// Starting dsh-gc. On most homes that takes longer than the job, so it can be done ahead of one.
import { spawn } from 'node:child_process'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { failure } from './failure.js'

const WAITING_MS = 30_000
const ENDING_MS = 10_000

/** @typedef {import('node:child_process').ChildProcessWithoutNullStreams} Child */

export class Starter {
  #command
  /** @type {Child | undefined} Until it has an order, it has read nothing and holds no lock. */
  #early
  /** @type {Set<Promise<unknown>>} Each settles when a process, and every worker of it, has ended. */
  #running = new Set()

  /** @param {string[]} command */
  constructor(command) {
    this.#command = command
  }

  /**
   * A job is likely to come soon. This may throw as `start` does, and nobody need be told: the job
   * will meet the same trouble.
   * @param {string} folder
   */
  prepare(folder) {
    if (this.#early && isAlive(this.#early)) return
    const child = this.#spawn(folder, { DSH_GC_EARLY: '1' })
    if (!isAlive(child)) return // it has no process to keep, or to kill
    this.#early = child
    setTimeout(() => this.#early === child && this.dismiss(), WAITING_MS).unref()
  }

  /**
   * A process for one job.
   * @param {string} folder
   */
  start(folder) {
    const early = this.#early
    this.#early = undefined
    return early && isAlive(early) ? early : this.#spawn(folder, {})
  }

  /**
   * A process that deletes a folder once its stdin ends, and so also if DSH is killed.
   * @param {string} folder
   */
  guard(folder) {
    try {
      const child = this.#spawn(dirname(folder), {}, ['guard', folder], true)
      child.unref()
      return () => child.stdin.destroy()
    } catch {
      return () => {} // the transfer's job will meet the same trouble
    }
  }

  dismiss() {
    this.#early?.stdin.destroy() // which also ends one behind a launcher
    this.#early?.kill('SIGKILL')
    this.#early = undefined
  }

  /** DSH deletes a package once it has unloaded it, and Windows cannot delete a program that runs. */
  allEnded() {
    return Promise.race([Promise.all(this.#running), sleep(ENDING_MS, undefined, { ref: false })])
  }

  /**
   * @param {string} cwd
   * @param {Record<string, string>} variables
   */
  #spawn(cwd, variables, command = ['serve'], detached = false) {
    try {
      const [program, ...words] = this.#command
      const env = { ...process.env, ...variables }
      const options = { cwd, env, detached, shell: false, windowsHide: true }
      const child = spawn(program, [...words, 'plugin', ...command], options)
      child.on('error', () => {}) // or Node would end DSH over it
      if (!child.stdout) throw new Error('too many open files')
      const ended = new Promise(resolve => child.on('close', resolve))
      this.#running.add(ended)
      void ended.then(() => this.#running.delete(ended))
      return child
    } catch (error) {
      throw failure('dsh_gc_absent', error)
    }
  }
}

/** @param {Child} child */
const isAlive = child => child.pid !== undefined && child.exitCode === null && child.signalCode === null
