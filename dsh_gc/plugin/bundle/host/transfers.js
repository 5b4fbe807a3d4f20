// Files on their way between the browser and dsh-gc. The browser knows each by an id, never a path.
import { randomUUID } from 'node:crypto'
import { createReadStream, createWriteStream, existsSync } from 'node:fs'
import { mkdtemp, rm, stat, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { failure } from './failure.js'

const KEPT_MS = 3_600_000

export class Transfers {
  /** @type {Map<string, { folder: string, dismissGuard(): void }>} */
  #open = new Map()
  #guard
  #ctx

  /**
   * @param {Dsh.Context} ctx
   * @param {(folder: string) => () => void} guard
   */
  constructor(ctx, guard) {
    this.#ctx = ctx
    this.#guard = guard
    ctx.effect(() => () => Promise.all([...this.#open.keys()].map(id => this.discard(id))))
  }

  /** A new id, whose file is not there yet. It holds conversations, so it does not stay for long. */
  async reserve() {
    const id = randomUUID()
    const folder = await mkdtemp(join(tmpdir(), `dsh-gc-transfer-${process.pid}-`))
    this.#open.set(id, { folder, dismissGuard: this.#guard(folder) })
    setTimeout(() => this.discard(id), KEPT_MS).unref()
    await writeFile(join(folder, 'home'), this.#ctx.profileContext.home)
    return id
  }

  /** @param {unknown} id */
  path(id) {
    const folder = this.#open.get(`${id}`)?.folder
    // dsh-gc takes a home's away when it deletes something for good.
    if (!folder || !existsSync(folder)) throw failure('transfer_failed')
    return join(folder, 'file.zip')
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
    const transfer = this.#open.get(`${id}`)
    if (!transfer) return
    this.#open.delete(`${id}`)
    await rm(transfer.folder, { recursive: true, force: true, maxRetries: 5 }).catch(() => {})
    transfer.dismissGuard()
  }
}
