// One dsh-gc process, and each of its jobs from the greeting to the answer.
import { createInterface } from 'node:readline'
import { failure } from './failure.js'

export const PROTOCOL = 3

/**
 * @typedef {object} Job
 * @property {object} order
 * @property {string} [version] The only one that will do. Otherwise the same protocol is enough.
 * @property {(question: any) => Promise<unknown>} answer
 * @property {AbortSignal} signal Kills the process. It is not aborted yet.
 * @property {() => boolean} [isUnwanted] Then it need not begin.
 * @property {{ start: number, silence: number }} patience In seconds.
 */

export class Child {
  #process
  #reader
  #lines
  #ended
  #complaint = ''
  #isNew = true

  /** @param {import('node:child_process').ChildProcessWithoutNullStreams} child */
  constructor(child) {
    this.#process = child
    this.#reader = createInterface({ input: child.stdout })
    this.#lines = this.#reader[Symbol.asyncIterator]()
    this.#ended = new Promise((resolve) => {
      child.on('close', resolve)
      child.on('exit', () => setTimeout(resolve, 500))
      child.on('error', error => resolve((this.#complaint = error.message)))
    }).then(() => this.#reader.close())
    child.stdin.on('error', () => {}) // it has ended, which `converse` reports
    child.stderr.setEncoding('utf8').on('data', (text) => {
      this.#complaint = (this.#complaint + text).slice(-2000)
    })
  }

  /**
   * Resolves with the job's last line, by when the process holds no lock. It resolves with nothing
   * if the process has left since its last job, and so was given no order. If it fails, the process
   * has ended.
   * @param {Job} job
   * @returns {Promise<Gc.LastLine | undefined>}
   */
  async converse({ order, version, answer, signal, patience }) {
    const wasNew = this.#isNew
    let hasGreeted = false
    /** @type {Error | undefined} */
    let whyKilled
    /** @type {NodeJS.Timeout | undefined} */
    let timer
    const send = (/** @type {object} */ line) => this.#process.stdin.write(`${JSON.stringify(line)}\n`)
    const kill = (/** @type {Error} */ why) => {
      whyKilled ??= why
      this.kill()
    }
    const allow = (/** @type {number} */ seconds) => {
      clearTimeout(timer)
      timer = setTimeout(() => kill(failure('dsh_gc_hung')), seconds * 1000)
    }
    const cancel = () => kill(failure('interrupted'))
    signal.addEventListener('abort', cancel)
    this.#isNew = false

    try {
      allow(patience.start)
      if (!wasNew) send({}) // it is to greet again
      for (let next; !(next = await this.#lines.next()).done;) {
        const line = parsed(next.value)
        allow(patience.silence)
        if (!hasGreeted) {
          if (line?.protocol === undefined) continue // a launcher's own words
          hasGreeted = true
          const fits = line.protocol === PROTOCOL && line.version === (version ?? line.version)
          if (fits) send({ protocol: PROTOCOL, ...order })
          else kill(failure('plugin_other_version', `dsh-gc ${line.version}`))
        } else if (line?.call) {
          send(await answer(line).then(value => ({ value }), error => ({ error: `${error}` })))
        } else if (line?.value || line?.error) {
          return line
        }
      }
      await this.end(patience.start)
    } finally {
      clearTimeout(timer)
      signal.removeEventListener('abort', cancel)
    }
    if (!(wasNew || hasGreeted || whyKilled)) return undefined
    throw whyKilled ?? failure(hasGreeted ? 'dsh_gc_crashed' : 'dsh_gc_absent', this.#complaint)
  }

  /** @param {number} seconds After these it is killed. */
  async end(seconds) {
    const timer = setTimeout(() => this.kill(), seconds * 1000)
    this.#process.stdin.end()
    await this.#ended
    clearTimeout(timer)
  }

  kill() {
    this.#process.stdin.destroy() // which also ends an idle one behind a launcher
    if (this.#process.pid !== undefined) this.#process.kill('SIGKILL')
    this.#reader.close() // a process of its own may keep the pipe open
  }
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
