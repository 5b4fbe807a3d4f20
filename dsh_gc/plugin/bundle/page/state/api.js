// Asking the host half. URLs are relative, so that they work behind a proxy's path prefix.
import { changes } from './store.js'

const ROUTES = 'api/dsh-gc'
const POLL_MS = 300
const RESEND_MS = 1000
const FRESH_MS = 5000

/** @typedef {{ signal: AbortSignal, onProgress(progress: Gc.Progress): void }} Following */

/**
 * @typedef {object} Ahead
 * @property {string} key
 * @property {number} freshUntil It is infinite until the answer has come.
 * @property {AbortController} cancelling
 * @property {Promise<any>} answer
 * @property {Following['onProgress']} [onProgress]
 */

/** @type {Ahead | undefined} */
let ahead

const randomId = () => Math.random().toString(36).slice(2) // `crypto.randomUUID` needs HTTPS

/**
 * Rejects with a `Gc.Message`.
 * @param {string} route
 * @param {object} body
 * @param {AbortSignal} [signal]
 */
export async function post(route, body, signal) {
  const request = { method: 'POST', body: body instanceof Blob ? body : JSON.stringify(body), signal }
  let status = 0
  const { value, error } = await fetch(`${ROUTES}/${route}`, request)
    .then((response) => {
      status = response.status
      return response.json()
    })
    .catch((cause) => {
      const wasRejected = status >= 400 && status < 500 // as when the login has ended
      const silence = { code: 'no_answer', button: 'reload', may_be_lost: !wasRejected }
      return { error: { ...(signal?.aborted ? { code: 'interrupted' } : silence), text: `${cause}` } }
    })
  if (error) throw error
  return value
}

/**
 * @param {string} job
 * @param {Record<string, unknown>} request
 * @param {Following} following
 */
export function run(job, request, following) {
  const early = ahead
  if (request.apply) early?.cancelling.abort() // or it could put deleted titles back into the index
  if (early?.key !== keyOf(job, request) || performance.now() > early.freshUntil) {
    return start(job, request, following)
  }
  ahead = undefined
  early.onProgress = following.onProgress
  following.signal.addEventListener('abort', () => early.cancelling.abort())
  return early.answer
}

/**
 * Starts a preview that the user is likely to want next, for `run` to take over. If nothing does,
 * it still goes on to its end, since the engine keeps what it has read. So there is one at a time.
 * @param {string} job
 * @param {Record<string, unknown>} request
 */
export function runAhead(job, request) {
  if (ahead?.freshUntil === Infinity) return
  const cancelling = new AbortController()
  const { signal } = cancelling
  const answer = start(job, request, { signal, onProgress: now => early.onProgress?.(now) })
  /** @type {Ahead} */
  const early = (ahead = { key: keyOf(job, request), freshUntil: Infinity, cancelling, answer })
  answer.then(() => (early.freshUntil = performance.now() + FRESH_MS), () => (early.freshUntil = 0))
}

/** @type {(job: string, request: object) => string} */
const keyOf = (job, request) => JSON.stringify([job, request, changes.get()])

/**
 * @param {string} job
 * @param {Record<string, unknown>} request
 * @param {Following} following
 */
async function start(job, request, following) {
  const { signal, onProgress } = following
  const ticket = randomId()
  const follow = () =>
    void post(signal.aborted ? 'cancel' : 'progress', { ticket }).then(onProgress, () => {})
  const poll = setInterval(follow, POLL_MS)
  signal.addEventListener('abort', follow)
  try {
    const body = { ...request, ticket }
    return await (request.apply ? change(job, body, following) : post(job, body, signal))
  } finally {
    clearInterval(poll)
    signal.removeEventListener('abort', follow)
  }
}

/**
 * It is waited for even when cancelled, since it may be past the point of return. If its answer is
 * lost it is sent again, and the host half knows it by `once`.
 * @param {string} job
 * @param {Record<string, unknown>} request
 * @param {Following} following
 */
async function change(job, request, { signal, onProgress }) {
  const body = { ...request, once: randomId() }
  try {
    for (;;) {
      try {
        return await post(job, body)
      } catch (error) {
        if (!(/** @type {Gc.Message} */ (error)).may_be_lost || signal.aborted) throw error
        onProgress({ is_offline: true })
        await new Promise(resolve => setTimeout(resolve, RESEND_MS))
      }
    }
  } finally {
    noteChange()
  }
}

export const noteChange = () => changes.set(changes.get() + 1)

/** The user is likely to ask for a job soon. */
export const prepare = () => void post('prepare', {}).catch(() => {})

/**
 * Resolves with the id by which a job can name it.
 * @param {File} file
 * @param {AbortSignal} signal
 * @returns {Promise<string>}
 */
export const upload = async (file, signal) => (await post('upload', file, signal)).upload

/** @param {string} id */
export const discard = id => void post('discard', { upload: id }).catch(() => {})

/**
 * @param {string} id
 * @param {string} name
 */
export function download(id, name) {
  const href = `${ROUTES}/download?${new URLSearchParams({ id })}`
  Object.assign(document.createElement('a'), { href, download: name }).click()
}
