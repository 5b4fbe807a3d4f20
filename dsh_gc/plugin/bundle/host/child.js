// One dsh-gc process, from its greeting to its answer.
import { createInterface } from 'node:readline'
import { failure } from './failure.js'

export const PROTOCOL = 2

/**
 * Resolves with its last line once it has exited, and so holds no lock.
 * @param {import('./starter.js').Child} child
 * @param {object} job
 * @param {object} job.order
 * @param {string} [job.version] The only one that will do. Otherwise the same protocol is enough.
 * @param {(question: any) => Promise<unknown>} job.answer
 * @param {AbortSignal} job.signal Kills it.
 * @param {{ start: number, silence: number }} job.patience In seconds.
 * @returns {Promise<Gc.LastLine>}
 */
export async function converse(child, { order, version, answer, signal, patience }) {
  const lines = createInterface({ input: child.stdout })
  let complaint = ''
  let hasGreeted = false
  /** @type {Error | undefined} */
  let whyKilled
  /** @type {NodeJS.Timeout | undefined} */
  let timer

  const send = (/** @type {object} */ line) => child.stdin.write(`${JSON.stringify(line)}\n`)
  /** @param {Error} why */
  function kill(why) {
    whyKilled ??= why
    child.kill('SIGKILL')
    lines.close() // a process of its own may keep the pipe open
  }
  /** @param {number} seconds */
  function allow(seconds) {
    clearTimeout(timer)
    timer = setTimeout(() => kill(failure('dsh_gc_hung')), seconds * 1000)
  }
  const cancel = () => kill(failure('interrupted'))
  const ended = new Promise((resolve) => {
    child.on('close', resolve)
    child.on('exit', () => setTimeout(resolve, 500))
    child.on('error', error => resolve((complaint = error.message)))
  }).then(() => lines.close())
  child.stdin.on('error', () => {}) // it has ended, which is reported below
  child.stderr.setEncoding('utf8').on('data', text => (complaint = (complaint + text).slice(-2000)))
  signal.addEventListener('abort', cancel)

  try {
    allow(patience.start)
    for await (const text of lines) {
      const line = parsed(text)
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
        allow(patience.start)
        return line
      }
    }
  } finally {
    child.stdin.end()
    await ended
    clearTimeout(timer)
    signal.removeEventListener('abort', cancel)
  }
  throw whyKilled ?? failure(hasGreeted ? 'dsh_gc_crashed' : 'dsh_gc_absent', complaint)
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
