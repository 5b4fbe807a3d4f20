// Barring, closing and showing sessions for a job.
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { activityOf, promptsIn } from './events.js'
import { cache, closers, freezeQueue, interceptLogs, wakeScheduler } from './internals.js'

const CLOSING_MS = 30_000
const FORKING_MS = 5000 // from reading a session to writing its fork
/** The source of a fork that does not tell it, as in some releases after 0.2.1. No id is empty. */
const ANY = ''

export class Sessions {
  #ctx
  /** @type {Map<string, string[]>} Those that DSH has begun and does not list yet, with their sources. */
  #beginning = new Map()
  /** @type {Record<string, number>} How often each has had a message, or begun a turn. */
  #prompts = {}
  /** @type {Set<string>} */
  #locked = new Set()
  /** @type {Set<string>} A fork that had read one of these may still be on its way. */
  #gone = new Set()
  #lastGone = -Infinity
  /** @type {Set<string>} Those that the job may have taken away, or put in place. */
  #touched = new Set()
  /** @type {Set<string>} Of those, the ones that it has last said are gone. */
  #hidden = new Set()
  /** @type {Set<string>} Those that have had a child since the job's last mark began. */
  #parents = new Set()
  /** Whether the job has ended a turn. That is the one thing which cannot be put back. */
  hasStoppedWork = false

  /** @param {Dsh.Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    interceptLogs(ctx, (id, header, source) => {
      const named = [header?.parentSession, source].flatMap(one => one || [])
      const sources = named.length === 0 && header?.isSeeded ? [ANY] : named
      this.#admit(id, sources)
      if (header) this.#beginning.set(id, sources)
    })
    ctx.on('session/created', ({ id }) => {
      const sources = this.#beginning.get(id) ?? []
      this.#beginning.delete(id)
      this.#admit(id, sources)
    }, { global: true })
    ctx.on('session/event', ({ id }, event) => {
      if (event.type !== 'turn/start' && promptsIn(event).length === 0) return
      this.#prompts[id] = (this.#prompts[id] ?? 0) + 1
    }, { global: true })
  }

  /**
   * If this throws, DSH does not open the session.
   * @param {string} id
   * @param {string[]} sources Only of a new one. An older fork needs nothing of its parent.
   */
  #admit(id, sources) {
    const isDeleting = this.#locked.size > 0 || performance.now() < this.#lastGone + FORKING_MS
    if (isDeleting && sources.includes(ANY)) throw new Error('dsh-gc is deleting. Fork again in a moment')
    if (this.#locked.has(id) || sources.some(one => this.#locked.has(one) || this.#gone.has(one))) {
      throw new Error('dsh-gc is deleting or changing this conversation')
    }
    for (const source of sources) this.#parents.add(source)
  }

  /** A job that changes the home is about to mark it. */
  forgetNewChildren() {
    this.#parents.clear()
  }

  open() {
    return this.#ctx.sessions.list().map(({ id }) => id)
  }

  /** Writes out every open session, and tells which are at work. */
  async flush() {
    const { sessions } = this.#ctx
    const prompts = { ...this.#prompts }
    const busy = await Promise.all(
      sessions.list().map(async (session) => {
        try {
          await sessions.flush(session)
        } catch (error) {
          if (sessions.get(session.id) === session) throw error // one that closed wrote all it had
        }
        return (await this.#isAtWork(session.id)) ? [session.id] : []
      }),
    )
    return { busy: busy.flat(), prompts, open: this.open() }
  }

  /** @param {string} sessionId */
  async #isAtWork(sessionId) {
    return (await activityOf(this.#ctx, sessionId)).some(kind => kind !== 'schedule')
  }

  /**
   * DSH's own way to stop a session is to archive it, which drops its pin and its tasks. This
   * changes no storage: disposing of an agent ends its turn and its jobs too.
   * @param {string[]} ids
   * @param {Record<string, number>} prompts As at the mark, wherever a later one is to stop this.
   * @param {boolean} [mayClose] If not, it only locks them, and only if none is open.
   */
  async close(ids, prompts, mayClose = true) {
    const ctx = this.#ctx
    const working = await Promise.all(ids.filter(id => ctx.sessions.get(id)).map(id => this.#isAtWork(id)))
    const hasNewPrompts = () => Object.keys(prompts).some(id => prompts[id] !== (this.#prompts[id] ?? 0))
    if ([ANY, ...ids].some(id => this.#parents.has(id))) return { hasNewChildren: true }
    if (hasNewPrompts()) return { hasNewPrompts: true }
    const wereOpen = ids.filter(id => ctx.sessions.get(id))
    if (!mayClose && wereOpen.length > 0) return { isOpen: true }
    const close = closers(ctx)
    if (!wereOpen.every(id => close.has(id))) throw new Error('a session cannot be closed')
    for (const id of ids) {
      this.#locked.add(id)
      this.#touched.add(id)
    }
    this.hasStoppedWork ||= working.includes(true)
    const youngestFirst = this.open().filter(id => wereOpen.includes(id)).reverse()
    const thaws = wereOpen.map(id => freezeQueue(ctx, id))
    const closing = async () => {
      // One at a time. After a timeout none is left in the list, so the rest stay open.
      while (youngestFirst.length > 0) await close.get(youngestFirst.shift() ?? '')?.()
      // Closing writes a cache record, and this waits in the queue behind that write.
      await cache(ctx)?.delete('')
    }
    await Promise.race([closing(), sleep(CLOSING_MS, undefined, { ref: false })]).finally(() => {
      youngestFirst.length = 0
      thaws.forEach(thaw => thaw()) // one that is closing has passed the point where it drops its queue
    })
    if (ids.some(id => ctx.sessions.get(id))) throw new Error('a session did not stop')
    return { hasNewPrompts: hasNewPrompts(), wereOpen }
  }

  /**
   * DSH reads its cache's files only when it starts. That of an open session is its own affair.
   * @param {string} id
   * @param {unknown} record As it is on the disk now, if there is one.
   */
  async remember(id, record) {
    const records = cache(this.#ctx)
    if (!records || this.#ctx.sessions.get(id) || !/^[\w-]+$/.test(id)) return
    if (isDeepStrictEqual(records.get(id) ?? null, record)) return
    await (record ? records.put(id, record) : records.delete(id))
  }

  /**
   * @param {string[]} ids
   * @param {boolean} [areGone] Then their rows go at once. If they are put back, `release` tells.
   */
  announce(ids, areGone) {
    for (const id of ids) {
      this.#touched.add(id)
      this.#hidden[areGone ? 'add' : 'delete'](id)
      if (areGone) this.#ctx.emit('api-session/removed', id)
    }
  }

  /**
   * However the job has ended, unlocks its sessions and has every tab show what is on the disk now.
   * @param {boolean} hasSucceeded Then what it has said is gone need not be looked for, which is slow.
   */
  async release(hasSucceeded) {
    const ctx = this.#ctx
    const touched = this.#touched
    const areAllGone = hasSucceeded && [...touched].every(id => this.#hidden.has(id))
    this.#touched = new Set()
    this.#hidden.clear()
    this.hasStoppedWork = false
    if (touched.size === 0) return
    const locked = this.#locked
    for (const id of locked) this.#gone.add(id)
    if (locked.size > 0) this.#lastGone = performance.now()
    this.#locked = new Set()
    const { items } = areAllGone ? { items: [] } : await ctx.sessionController.list({})
    for (const item of items) {
      if (!touched.delete(item.sessionId)) continue
      this.#gone.delete(item.sessionId)
      ctx.emit('api-session/added', item)
    }
    for (const id of touched) {
      ctx.emit('api-session/removed', id)
      await cache(ctx)?.delete(id)
    }
    wakeScheduler(ctx)
  }
}
