// The jobs that pages wait for: following one, cancelling it, and asking for its answer again.

const ANSWERS_KEPT_MS = 600_000

export class Tickets {
  /** @type {Map<unknown, { cancelling: AbortController, progress: Gc.Progress }>} */
  #running = new Map()
  /** @type {Map<unknown, Promise<unknown>>} */
  #answers = new Map()

  /**
   * @template T
   * @param {unknown} ticket
   * @param {(signal: AbortSignal, onProgress: (progress: Gc.Progress) => void) => Promise<T>} work
   */
  async follow(ticket, work) {
    const state = { cancelling: new AbortController(), progress: {} }
    this.#running.set(ticket, state)
    try {
      return await work(state.cancelling.signal, now => (state.progress = now))
    } finally {
      this.#running.delete(ticket)
    }
  }

  /**
   * A request whose answer was lost is sent again with the same key, and gets that answer.
   * @param {unknown} key
   * @param {() => Promise<unknown>} work
   */
  once(key, work) {
    if (key === undefined) return work()
    const answer = this.#answers.get(key) ?? work()
    const forget = () => void setTimeout(() => this.#answers.delete(key), ANSWERS_KEPT_MS).unref()
    this.#answers.set(key, answer)
    answer.then(forget, forget)
    return answer
  }

  /** @param {unknown} ticket */
  progress(ticket) {
    return this.#running.get(ticket)?.progress ?? {}
  }

  /** @param {unknown} ticket */
  cancel(ticket) {
    this.#running.get(ticket)?.cancelling.abort()
  }
}
