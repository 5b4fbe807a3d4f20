// DSH plugin that lets the tests act as a user would elsewhere, and make dsh-gc stand still.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'

export const name = 'steering'
export const inject = ['attachments', 'connection', 'schedule', 'sessionController', 'sessionPersistence',
  'workspaceRegistry']

export function apply(ctx) {
  const { sessionController: sessions, workspaceRegistry: registry } = ctx
  const pauses = new Map()
  const endings = new Map()
  const pass = (point) => {
    const pause = pauses.get(point)
    if (!pause || pause.isUsed) return undefined
    pause.isUsed = true
    pause.reached.resolve()
    return pause.resumed.promise
  }
  ctx.on('dsh-gc/reached', ({ point }) => pass(point), { global: true })
  ctx.on('session/event', ({ id }, { type, data }) => {
    if (type === 'turn/end') endings.set(id, [...endings.get(id) ?? [], data.reason.kind])
  }, { global: true })

  const operations = {
    rename: ({ id, title }) => sessions.rename({ sessionId: id, title }),
    create: ({ cwd }) => sessions.create({ cwd }),
    pin: ({ id }) => registry.pinSession(id),
    schedule: ({ id, seconds, prompt = 'Time is up.' }) =>
      ctx.schedule.create(id, { title: 'Reminder', prompt, after_seconds: seconds }),
    fork: ({ id }) => sessions.fork({ sessionId: id }),
    say({ id, text, image }) {
      const images = image ? [{ type: 'image', mediaType: 'image/png', data: image }] : []
      const content = [{ type: 'text', text }, ...images]
      const request = { sessionId: id, requestId: randomUUID(), mode: 'queue', content }
      return sessions.prompt(request, new AbortController().signal)
    },
    stop: ({ id }) => sessions.cancel({ sessionId: id }),
    isOpen: ({ id }) => Boolean(ctx.get('sessions').get(id)),
    copies: () => [...ctx.get('loader').entries()]
      .filter(({ options, fiber }) => /^dsh-gc(-package)?$/.test(options.id) && fiber?.uid)
      .map(({ options }) => options.id),
    endings: ({ id }) => endings.get(id) ?? [],
    listed: async () => (await sessions.list({})).items.map(({ sessionId }) => sessionId),

    pause({ point }) {
      pauses.set(point, { reached: Promise.withResolvers(), resumed: Promise.withResolvers() })
    },
    paused: ({ point }) => pauses.get(point).reached.promise,
    resume: ({ point }) => pauses.get(point).resumed.resolve(),
    /** Makes a point of the moment at which one of the store's methods is about to return. */
    watchStore({ method }) {
      const store = ctx.attachments[Symbol.for('cordis.original')]
      const call = store[method]
      store[method] = async function (input) {
        const result = await call.call(this, input)
        await pass(method)
        return result
      }
    },
    /** From now on, events reach the disk only when somebody asks for that. */
    async holdEvents({ id }) {
      const log = await ctx.sessionPersistence.open(id, 'read')
      Object.getPrototypeOf(log).enqueueLive = function (event) {
        this.buffered.push(structuredClone(event))
      }
      await log.close()
    },
    /** As an agent's shell would. */
    spawn({ command }) {
      const env = { ...process.env, PKG_EXECPATH: undefined }
      return spawn('sh', ['-c', 'exec "$@"', 'sh', ...command], { env }).pid
    },
    /** As a DSH would be that keeps its uploads in some other way. */
    hideUploads() {
      ctx.get('fileUploads')[Symbol.for('cordis.original')].stagedFiles = new Map()
    },
  }

  for (const [name, operation] of Object.entries(operations)) {
    ctx.connection.fetch.register({
      path: `/api/steering/${name}`,
      methods: ['POST'],
      requestBody: 'buffered',
      async fetch(request) {
        try {
          return Response.json((await operation(await request.json())) ?? null)
        } catch (error) {
          return new Response(`${error}`, { status: 500 })
        }
      },
    })
  }
}
