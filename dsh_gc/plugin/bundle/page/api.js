// Asking the host half. URLs are relative, so that they work behind a proxy's path prefix.
import { changes } from './store.js'

const ROUTES = 'api/dsh-gc'
const POLL_MS = 300

/** @typedef {{ signal: AbortSignal, onProgress(progress: Gc.Progress): void }} Following */

/**
 * Rejects with a `Gc.Message`.
 * @param {string} route
 * @param {object} body
 * @param {AbortSignal} [signal]
 */
export async function post(route, body, signal) {
  const request = { method: 'POST', body: body instanceof Blob ? body : JSON.stringify(body), signal }
  const { value, error } = await fetch(`${ROUTES}/${route}`, request)
    .then(response => response.json())
    .catch(cause => ({
      error: { code: signal?.aborted ? 'interrupted' : 'no_answer', text: `${cause}` },
    }))
  if (error) throw error
  return value
}

/**
 * A job that changes the home is waited for even when cancelled: it may be past the point of return.
 * @param {string} job
 * @param {Record<string, unknown>} request
 * @param {Following} following
 */
export async function run(job, request, { signal, onProgress }) {
  const ticket = Math.random().toString(36).slice(2) // `crypto.randomUUID` needs HTTPS
  const poll = setInterval(() => {
    post(signal.aborted ? 'cancel' : 'progress', { ticket }).then(onProgress, () => {})
  }, POLL_MS)
  try {
    return await post(job, { ...request, ticket }, request.apply ? undefined : signal)
  } finally {
    clearInterval(poll)
    if (request.apply) changes.set(changes.get() + 1)
  }
}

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
