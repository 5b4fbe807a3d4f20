// Starting dsh-gc's processes, and knowing when all have ended.
import { spawn } from 'node:child_process'
import { constants, setPriority } from 'node:os'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { failure } from './failure.js'

const ENDING_MS = 10_000

export class Starter {
  #command
  /** @type {Set<Promise<unknown>>} Each settles when a process, and every worker of it, has ended. */
  #running = new Set()

  /** @param {string[]} command */
  constructor(command) {
    this.#command = command
  }

  /**
   * An engine.
   * @param {string} folder
   */
  start(folder, isInBackground = false) {
    const child = this.#spawn(folder, ['serve'])
    try {
      if (isInBackground && child.pid) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL)
    } catch {
      // it has ended already, which its job will find
    }
    return child
  }

  /**
   * A process that deletes a folder once its stdin ends, and so also if DSH is killed.
   * @param {string} folder
   */
  guard(folder) {
    try {
      const child = this.#spawn(dirname(folder), ['guard', folder], true)
      child.unref()
      return () => child.stdin.destroy()
    } catch {
      return () => {} // the transfer's job will meet the same trouble
    }
  }

  /** DSH deletes a package once it has unloaded it, and Windows cannot delete a program that runs. */
  allEnded() {
    return Promise.race([Promise.all(this.#running), sleep(ENDING_MS, undefined, { ref: false })])
  }

  /**
   * @param {string} cwd
   * @param {string[]} command
   */
  #spawn(cwd, command, detached = false) {
    try {
      const [program, ...words] = this.#command
      const options = { cwd, detached, shell: false, windowsHide: true }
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
