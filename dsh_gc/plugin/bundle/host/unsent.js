// The references that DSH has only in memory. `dsh_gc/dsh/live.py` says why these are enough.
import { interceptSaves, stagedFiles } from './internals.js'

export class Unsent {
  #ctx
  /** @type {Set<Promise<unknown>>} Saves that may have found their object in place already. */
  #publishing = new Set()
  /** @type {Set<{ stored: Dsh.Attachment, by: string | undefined }>} */
  #unlogged = new Set()

  /** @param {Dsh.Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    interceptSaves(ctx, (save, input, isStream) => this.#follow(save, input, isStream))
    ctx.on('session/event', (session, event) => this.#noteLogged(session, event), { global: true })
  }

  /** Whatever is stored by now is in this list, or in an event that a flush will write. */
  async list() {
    await Promise.allSettled(this.#publishing)
    const all = [...stagedFiles(this.#ctx), ...[...this.#unlogged].map(({ stored }) => stored)]
    return all.map(one => ({
      attachmentId: one.attachmentId,
      name: one.name ?? '',
      isImage: 'mediaType' in one,
    }))
  }

  /**
   * @param {(input: any) => Promise<Dsh.Attachment | Dsh.Attachment[]>} save
   * @param {any} input
   * @param {boolean} isStream An upload can take an hour, and looks for its object only at its end.
   */
  #follow(save, input, isStream) {
    const by = this.#ctx.agents.currentInitiator?.()?.id // the agent whose tool this is, if any
    const { promise: over, resolve } = Promise.withResolvers()
    const publish = () => this.#publishing.add(over)
    async function* passed() {
      yield* input.data
      publish()
    }
    if (!isStream) publish()
    return (async () => {
      try {
        const result = await save(isStream ? { ...input, data: passed() } : input)
        for (const stored of [result].flat()) this.#unlogged.add({ stored, by })
        return result
      } finally {
        this.#publishing.delete(over)
        resolve(undefined)
      }
    })()
  }

  /**
   * A tool's image waits for the other calls of its step, so only its own session can log it.
   * @param {Dsh.Session} session
   * @param {unknown} event
   */
  #noteLogged(session, event) {
    const text = this.#unlogged.size ? JSON.stringify(event) : ''
    for (const entry of this.#unlogged) {
      const isItsOwn = (entry.by ?? session.id) === session.id
      if (isItsOwn && text.includes(`"attachmentId":"${entry.stored.attachmentId}"`)) {
        this.#unlogged.delete(entry)
      }
    }
  }
}
