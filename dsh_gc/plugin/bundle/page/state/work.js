// Work that a view waits for: its progress, its answer, and cancelling it.
import { post, run } from './api.js'
import { useEffect, useState } from './react.js'
import { changes } from './store.js'

/** @import { Following } from './api.js' */

const WATCH_MS = 1500

/**
 * @template T
 * @typedef {object} Work
 * @property {T} [value] The last answer. It is out of date while the work is busy.
 * @property {Gc.Message} [error]
 * @property {Gc.Progress} progress
 * @property {boolean} isBusy
 * @property {boolean} isCancelled
 * @property {() => void} cancel
 * @property {() => void} again
 */

/**
 * Starts `work` whenever `key` changes to anything but null, and cancels what it had started before.
 * @template T
 * @param {unknown} key
 * @param {(following: Following) => Promise<T>} work
 * @returns {Work<T>}
 */
export function useWork(key, work) {
  const [tries, setTries] = useState(0)
  const wanted = key === null ? null : JSON.stringify([key, tries])
  const [ended, setEnded] = useState(/** @type {{ key?: string, value?: T, error?: Gc.Message }} */ ({}))
  const [going, setGoing] = useState({ progress: {}, isCancelled: false, cancel() {} })

  useEffect(() => {
    setEnded(({ value }) => ({ value }))
    if (wanted === null) return
    const cancelling = new AbortController()
    let isWanted = true
    const cancel = () => {
      cancelling.abort()
      setGoing(now => ({ ...now, isCancelled: true }))
    }
    setGoing({ progress: {}, isCancelled: false, cancel })
    work({
      signal: cancelling.signal,
      onProgress: progress => isWanted && setGoing(now => ({ ...now, progress })),
    }).then(
      value => isWanted && setEnded({ key: wanted, value }),
      error => isWanted && setEnded({ key: wanted, error }),
    )
    return () => {
      isWanted = false
      cancelling.abort()
    }
  }, [wanted])

  const hasEnded = ended.key === wanted
  return {
    ...going,
    value: ended.value,
    error: hasEnded ? ended.error : undefined,
    isBusy: wanted !== null && !hasEnded,
    again: () => setTries(n => n + 1),
  }
}

/**
 * One of dsh-gc's jobs, which is run again when the request or `version` changes.
 * @param {string} job
 * @param {Record<string, unknown> | null} request
 * @param {unknown} [version]
 * @returns {Work<any>}
 */
export const useJob = (job, request, version) =>
  useWork(request && [job, request, version], following => run(job, request ?? {}, following))

/** Changes whenever any tab, or a model, has changed the home. It is null until DSH has answered. */
export function useHomeVersion() {
  const own = changes.use()
  const [version, setVersion] = useState(/** @type {string | null} */ (null))
  useEffect(() => {
    const leaving = new AbortController()
    const look = () => void post('version', {}, leaving.signal).then(
      answer => setVersion(`${answer.version} ${own}`),
      () => leaving.signal.aborted || setVersion(known => known ?? ''),
    )
    look()
    const timer = setInterval(() => document.hidden || look(), WATCH_MS)
    return () => {
      clearInterval(timer)
      leaving.abort()
    }
  }, [own])
  return version
}
