// Files on their way between the browser and dsh-gc. The browser knows each by an id, never a path.
import { randomUUID } from 'node:crypto'
import { createReadStream, createWriteStream } from 'node:fs'
import { mkdtemp, rm, stat } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { failure } from './failure.js'

const KEPT_MS = 3_600_000

export class Transfers {
  /** @type {Map<string, string>} */
  #paths = new Map()

  /** @param {Dsh.Context} ctx */
  constructor(ctx) {
    ctx.effect(() => () => Promise.all([...this.#paths.keys()].map(id => this.discard(id))))
  }

  /** A new id, whose file is not there yet. It holds conversations, so it does not stay for long. */
  async reserve() {
    const id = randomUUID()
    this.#paths.set(id, join(await mkdtemp(join(tmpdir(), 'dsh-gc-transfer-')), 'file'))
    setTimeout(() => this.discard(id), KEPT_MS).unref()
    return id
  }

  /** @param {unknown} id */
  path(id) {
    const path = this.#paths.get(`${id}`)
    if (!path) throw failure('transfer_failed')
    return path
  }

  /** @param {Request} request */
  async receive({ body }) {
    const id = await this.reserve()
    try {
      await pipeline(body ?? [], createWriteStream(this.path(id)))
      return id
    } catch (error) {
      await this.discard(id)
      throw failure('transfer_failed', error)
    }
  }

  /** @param {unknown} id */
  async send(id) {
    const path = this.path(id)
    const headers = {
      'content-type': 'application/zip',
      'content-length': `${(await stat(path)).size}`,
      'content-disposition': 'attachment',
    }
    const file = createReadStream(path).on('close', () => this.discard(id))
    return new Response(/** @type {any} */ (file), { headers })
  }

  /** @param {unknown} id */
  async discard(id) {
    const path = this.#paths.get(`${id}`)
    this.#paths.delete(`${id}`)
    if (path) await rm(dirname(path), { recursive: true, force: true, maxRetries: 5 }).catch(() => {})
  }
}
