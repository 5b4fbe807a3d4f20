// DSH plugin that lets the tests call services the SDK protocol does not expose.
// Each connection to $REALDSH_SOCKET carries one JSON request and one JSON reply.
import net from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'

export const name = 'realdsh-bridge'
export const inject = ['agents', 'sessions', 'sessionPersistence']

const describe = error => `${error.code ?? error.name}: ${error.message}`

/** Collect every attachment reference in a decoded value, wherever it is nested. */
function collect(value, refs = new Map()) {
  if (value === null || typeof value !== 'object') return refs
  if (typeof value.attachmentId === 'string') {
    const kind = 'mediaType' in value ? 'image' : 'file'
    refs.set(kind === 'image' ? value.attachmentId : `${value.attachmentId}/${value.name}`, [kind, value])
  }
  for (const child of Object.values(value)) collect(child, refs)
  return refs
}

export function apply(ctx) {
  const service = (key) => {
    const found = ctx.get(key)
    if (found === undefined) throw new Error(`service ${key} did not load`)
    return found
  }
  const children = []
  ctx.on('session/created', ({ header }) => {
    if (header.origin === 'subagent' && !children.includes(header.id)) children.push(header.id)
  })

  const operations = {
    saveImage: ({ data, name }) =>
      service('attachments').saveImage({ data: Buffer.from(data, 'base64'), mediaType: 'image/png', name }),
    saveFile: ({ data, name }) =>
      service('attachments').saveFile({ data: Buffer.from(data, 'base64'), name }),

    /** Wait until every agent stays idle; return the subagents created so far. */
    async settle() {
      for (let quiet = 0; quiet < 10; await sleep(50)) {
        quiet = ctx.agents.list().every(agent => agent.status === 'idle') ? quiet + 1 : 0
      }
      return children
    },

    /** Fork a live, idle session with the same agents.create call as the Web UI's fork command. */
    async fork({ source, sessionId, agentOptions }) {
      const session = ctx.sessions.get(source)
      const seed = session.snapshotEvents()
      const meta = { cwd: session.header.cwd, parentSession: source, isSeeded: true }
      const inheritedEventCount = seed.length
      const handle = await ctx.agents.create({ sessionId, seed, inheritedEventCount, meta, agentOptions })
      await ctx.sessions.flush(handle.agent.session)
      await handle.dispose()
    },

    async compact({ id }) {
      const agent = ctx.agents.list().find(({ session }) => session.header.id === id)
      await service('compaction').compactNow(agent, AbortSignal.timeout(60_000))
    },

    async register({ path, sessions, archive }) {
      const registry = service('workspaceRegistry')
      const workspace = await registry.create(path)
      for (const id of sessions) await workspace.attachSession(id)
      for (const id of archive) await registry.archiveSession(id)
    },

    registry() {
      const registry = service('workspaceRegistry')
      const workspaces = registry.list().map(({ path, sessionIds }) => ({ path, sessions: sessionIds }))
      return { workspaces, archived: registry.archivedSessionIds }
    },

    list: async () => (await ctx.sessionPersistence.list()).map(({ header }) => header),

    /** Read one log and every attachment it refers to; DSH verifies the digests. */
    async verify({ id }) {
      const handle = await ctx.sessionPersistence.open(id, 'read')
      const { events } = await handle.read().finally(() => handle.close())
      const report = { events: events.length, images: [], files: [], errors: [] }
      for (const [key, [kind, ref]] of collect(events)) {
        report[`${kind}s`].push(key)
        try {
          if (kind === 'image') await service('attachments').readImage(ref)
          else await Array.fromAsync(service('attachments').readFileStream(ref))
        } catch (error) {
          report.errors.push(`${kind} ${key}: ${describe(error)}`)
        }
      }
      return report
    },
  }

  const server = net.createServer({ allowHalfOpen: true }, (socket) => {
    const chunks = []
    socket.on('data', chunk => chunks.push(chunk))
    socket.on('end', async () => {
      try {
        const { op, ...args } = JSON.parse(Buffer.concat(chunks))
        socket.end(JSON.stringify({ result: (await operations[op](args)) ?? null }))
      } catch (error) {
        socket.end(JSON.stringify({ error: describe(error) }))
      }
    })
  })
  ctx.effect(() => {
    server.listen(process.env.REALDSH_SOCKET)
    return () => server.close()
  })
}
