// The routes. Under /api, DSH checks the login and the origin before any of them runs.
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { archive } from './archiving.js'
import { Failure, failure } from './failure.js'
import { Tickets } from './tickets.js'
import { Transfers } from './transfers.js'

/** @import { Jobs } from './jobs.js' */
/** @import { Timer } from './timer.js' */

export const JOBS
  = 'status overview search purge sweep empty undo recover check repair revive remedy import move'
    + ' shrink redact glimpse tidy'
/** @type {Record<number, number>} By dsh-gc's exit code. */
const STATUS = { 1: 500, 2: 400, 3: 409, 4: 409 }

/**
 * @param {Dsh.Context} ctx
 * @param {Jobs} jobs
 * @param {Timer} timer
 * @param {{ language: string }} user
 */
export function addRoutes(ctx, jobs, timer, user) {
  const transfers = new Transfers(ctx, folder => jobs.guard(folder))
  const tickets = new Tickets()

  /**
   * @param {string} job
   * @param {Record<string, any>} body
   * @param {AbortSignal} leaving A closed tab ends a job that only looks, and no other.
   * @param {string} [file]
   */
  async function run(job, { ticket = Symbol(), upload, ...request }, leaving, file) {
    if (upload !== undefined) file ??= transfers.path(upload)
    return tickets.follow(ticket, (cancelled, onProgress) => {
      const signal = request.apply ? cancelled : AbortSignal.any([cancelled, leaving])
      return jobs.run(job, request, { signal, file, onProgress })
    })
  }

  /** @type {(name: string, work: (body: Record<string, any>, signal: AbortSignal) => unknown) => void} */
  const post = (name, work) =>
    route(ctx, name, 'POST', request => answer(async () => work(await bodyOf(request), request.signal)))

  for (const job of JOBS.split(' ')) {
    post(job, ({ once, ...body }, signal) => tickets.once(once, () => run(job, body, signal)))
  }
  post('export', async (body, signal) => {
    const download = await transfers.reserve()
    const result = run('export', body, signal, transfers.path(download))
    result.then(value => value.bytes || transfers.discard(download), () => transfers.discard(download))
    return { ...(await result), download }
  })
  post('archive', body => archive(ctx, body).finally(() => jobs.version++))
  post('version', () => ({ version: `${jobs.version} ${ctx.workspaceRegistry.archivedSessionIds.length}` }))
  post('news', () => timer.news())
  post('prepare', () => jobs.prepare())
  post('progress', ({ ticket }) => tickets.progress(ticket))
  post('cancel', ({ ticket }) => tickets.cancel(ticket))
  post('discard', ({ upload }) => transfers.discard(upload))
  const receive = (/** @type {Request} */ request) =>
    answer(async () => ({ upload: await transfers.receive(request) }))
  route(ctx, 'upload', 'POST', receive, 'streaming')
  route(ctx, 'download', 'GET', request =>
    transfers.send(new URL(request.url).searchParams.get('id'))
      .catch(() => new Response(null, { status: 404 })),
  )

  const module = servePage(ctx)
  post('page', ({ language }) => {
    if (typeof language === 'string') user.language = language
    return { module }
  })
}

/**
 * Serves the page's modules, under a path that changes with them. Returns that of the first.
 * @param {Dsh.Context} ctx
 */
function servePage(ctx) {
  const bundle = new URL('..', import.meta.url)
  const names = readdirSync(bundle, { recursive: true, encoding: 'utf8' })
    .map(name => name.replaceAll('\\', '/'))
    .filter(name => /^(page|words)\/.*\.(js|css)$/.test(name))
    .sort()
  const contents = names.map(name => readFileSync(new URL(name, bundle), 'utf8'))
  const folder = `files/${createHash('sha256').update(contents.join()).digest('hex').slice(0, 8)}`
  names.forEach((name, index) => {
    const headers = { 'content-type': `text/${name.endsWith('.css') ? 'css' : 'javascript'}; charset=utf-8` }
    route(ctx, `${folder}/${name}`, 'GET', async () => new Response(contents[index], { headers }))
  })
  return `api/dsh-gc/${folder}/page/main.js`
}

/**
 * @param {Dsh.Context} ctx
 * @param {string} name
 * @param {string} method
 * @param {(request: Request) => Promise<Response>} fetch
 */
function route(ctx, name, method, fetch, requestBody = 'buffered') {
  ctx.connection.fetch.register({ path: `/api/dsh-gc/${name}`, methods: [method], requestBody, fetch })
}

/** @param {Request} request */
async function bodyOf(request) {
  try {
    const body = JSON.parse((await request.text()) || '{}')
    if (body?.constructor === Object) return body
  } catch {
    // the same answer as for any other value
  }
  throw failure('bad_request')
}

/** @param {() => Promise<unknown>} work */
async function answer(work) {
  try {
    return Response.json({ value: (await work()) ?? {} })
  } catch (thrown) {
    const text = `${thrown}`
    const error = thrown instanceof Failure ? thrown.body : { code: 'dsh_failed', text }
    const status = error.code === 'bad_request' ? 400 : (STATUS[error.exit_code ?? 0] ?? 503)
    return Response.json({ error }, { status })
  }
}
