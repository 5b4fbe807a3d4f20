// The references that DSH has only in memory. `dsh_gc/dsh/host/live.py` says why these are enough.
import { promptsIn } from './events.js'
import { interceptSaves, stagedFiles } from './internals.js'

export class Unsent {
  #ctx
  /** @type {Set<Promise<unknown>>} Saves that may have found their object in place already. */
  #publishing = new Set()
  /** @type {Set<{ stored: Dsh.Attachment, by: string | undefined }>} */
  #unlogged = new Set()
  /** @type {Set<string>} Prompts with attachments. One that is edited in the queue is logged again. */
  #sent = new Set()

  /** @param {Dsh.Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    interceptSaves(ctx, (save, input, isStream) => this.#follow(save, input, isStream))
    ctx.on('session/event', (session, event) => {
      this.#noteLoggedByTool(session, event)
      for (const prompt of promptsIn(event)) this.#noteSent(prompt)
    }, { global: true })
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
   * @param {Dsh.Event} event
   */
  #noteLoggedByTool(session, event) {
    const waiting = [...this.#unlogged].filter(({ by }) => by === session.id)
    const text = waiting.length ? JSON.stringify(event) : ''
    for (const entry of waiting) {
      if (text.includes(`"attachmentId":"${entry.stored.attachmentId}"`)) this.#unlogged.delete(entry)
    }
  }

  /**
   * A user's save does not say which session it is for. So each prompt accounts for one save of each of
   * its attachments, and another that is on its way with the same image is still a root.
   * @param {Dsh.Prompt} prompt
   */
  #noteSent({ id, content }) {
    const attachments = content.flatMap(block => block.attachment ?? [])
    if (attachments.length === 0 || this.#sent.has(id)) return
    this.#sent.add(id)
    for (const { attachmentId, name } of attachments) {
      const entry = [...this.#unlogged].find(({ stored, by }) =>
        !by && stored.attachmentId === attachmentId && stored.name === name)
      if (entry) this.#unlogged.delete(entry)
    }
  }
}
