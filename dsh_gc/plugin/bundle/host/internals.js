// Every use of a private part of DSH. `lacks` probes for each, and dsh-gc refuses what needs one.

const SAVES = ['saveImage', 'saveImages', 'saveFile', 'saveFileStream']
const UNITS = ['workspace', 'schedule', 'message_feedback']
const TABLES = { schedule: 'tasks', message_feedback: 'sessions', session_projcache: 'sessions' }

const isText = (/** @type {unknown} */ value) => typeof value === 'string'
/** @type {(owner: any, ...names: string[]) => boolean} */
const hasMethods = (owner, ...names) => names.every(name => typeof owner[name] === 'function')
/** @type {(service: any) => any} */
const unwrapped = service => service[Symbol.for('cordis.original')]

/** @type {Record<string, (ctx: any) => boolean>} */
const PROBES = {
  roots(ctx) {
    const { sessions, store, storages } = roots(ctx)
    const needed = [sessions, store, storages.workspace, ...Object.values(storages)]
    const knowsCompression = ['zstd', 'none'].includes(ctx.sessionPersistence.compression)
    return needed.every(isText) && knowsCompression && ('schedule' in storages || !ctx.get('schedule'))
  },
  uploads(ctx) {
    const uploads = ctx.get('fileUploads')
    const canSee = !uploads || uploads.stagedFiles instanceof WeakMap
    const areKnown = stagedFiles(ctx).every(file => isText(file.attachmentId))
    const canFlush = hasMethods(ctx.sessions, 'list', 'get', 'flush')
    return canSee && areKnown && canFlush && hasMethods(unwrapped(ctx.attachments), ...SAVES)
  },
  closing(ctx) {
    const found = closers(ctx)
    const [agent] = ctx.agents.list()
    const canClose = !agent
      || (found.size > 0 && hasMethods(agent, 'wakeDriver') && hasMethods(agent.inbox, 'clear'))
    const canShow = hasMethods(ctx.sessionController, 'list') && hasMethods(ctx.agents, 'get')
    return canClose && canShow && hasMethods(unwrapped(ctx.sessionPersistence), 'create', 'open')
  },
  storages(ctx) {
    const registry = ctx.workspaceRegistry
    const schedule = ctx.get('schedule')
    const canEdit = (/** @type {any} */ workspace) =>
      hasMethods(workspace, 'mutate') && isText(workspace.path) && Array.isArray(workspace.record.sessionIds)
    const tables = Object.entries(TABLES).flatMap(([unit, name]) => table(ctx, unit, name) ?? [])
    return (
      hasMethods(registry, 'enqueueOperation', 'setState')
      && hasMethods(registry.host, 'rememberSessionPath')
      && registry.state.pinnedSessionIds === registry.pinnedSessionIds
      && registry.state.archivedSessionIds === registry.archivedSessionIds
      && registry.list().every(canEdit)
      && tables.every(one => hasMethods(one, 'get', 'put', 'delete'))
      && (!schedule || hasMethods(schedule.runtime, 'requestDrive'))
      && (!schedule || hasMethods(schedule, 'delete') || hasMethods(schedule, 'edit'))
      && (!cache(ctx) || isText(ctx.storageDomain.get('session_projcache').unit.dir))
    )
  },
}

/** @param {Dsh.Context} ctx */
export function lacks(ctx) {
  return Object.keys(PROBES).filter((part) => {
    try {
      return !PROBES[part](ctx)
    } catch {
      return true
    }
  })
}

/**
 * Where this DSH really keeps things.
 * @param {any} ctx
 */
export function roots(ctx) {
  const open = UNITS.filter(unit => ctx.storageDomain.get(unit))
  /** @type {(service: any, key: string) => string | undefined} */
  const expression = (service, key) => {
    const config = unwrapped(service).ctx.fiber.entry?.options.config
    return config?.__jsExpr ? `(${config.__jsExpr}).${key}` : config?.[key]?.__jsExpr
  }
  return {
    profile: ctx.profileContext.name,
    sessions: ctx.sessionPersistence.root,
    compresses: ctx.sessionPersistence.compression === 'zstd',
    store: ctx.attachments.root,
    spill: ctx.get('spillStore')?.root ?? null,
    storages: Object.fromEntries(open.map(unit => [unit, ctx.storageDomain.get(unit).unit.path])),
    expressions: [
      expression(ctx.sessionPersistence, 'root'),
      expression(ctx.attachments, 'dshHome'),
    ].filter(isText),
  }
}

/**
 * The files that are in a composer. After 0.2.1 each is in a block, and may be an image.
 * @param {any} ctx
 * @returns {Dsh.Attachment[]}
 */
export function stagedFiles(ctx) {
  const staged = ctx.get('fileUploads')?.stagedFiles
  return ctx.sessions
    .list()
    .flatMap((/** @type {Dsh.Session} */ session) => [...(staged?.get(session)?.values() ?? [])])
    .map((/** @type {any} */ upload) => upload.file ?? upload.attachment.attachment)
}

/**
 * Has `around` make each call of these methods of a service, until the plugin is unloaded.
 * @param {Dsh.Context} ctx
 * @param {any} service
 * @param {string[]} names
 * @param {(call: (...given: any[]) => Promise<any>, given: any[], name: string) => Promise<any>} around
 */
function intercept(ctx, service, names, around) {
  const owner = unwrapped(service)
  for (const name of names.filter(one => owner && hasMethods(owner, one))) {
    ctx.effect(() => {
      const method = owner[name]
      let isOn = true
      /** @type {(this: unknown, ...given: unknown[]) => unknown} */
      const wrapper = function (...given) {
        return isOn ? around(method.bind(this), given, name) : method.apply(this, given)
      }
      owner[name] = wrapper
      return () => {
        isOn = false // another plugin may have wrapped ours
        if (owner[name] === wrapper) owner[name] = method
      }
    })
  }
}

/**
 * Has `around` make each call that stores attachments.
 * @param {any} ctx
 * @param {(save: (input: any) => Promise<any>, input: any, isStream: boolean) => Promise<any>} around
 */
export function interceptSaves(ctx, around) {
  intercept(ctx, ctx.attachments, SAVES, (save, [input, ...rest], name) =>
    around(given => save(given, ...rest), input, name === 'saveFileStream'))
}

/**
 * Calls `admit` before DSH writes to a log. By `session/created` it has, and a refused fork would stay.
 * @param {any} ctx
 * @param {(id: string, header?: Dsh.Session['header'], source?: string) => void} admit
 */
export function interceptLogs(ctx, admit) {
  intercept(ctx, ctx.sessionPersistence, ['create', 'open'], async (call, given, name) => {
    if (name === 'create') admit(given[0].id, given[0], given[1]?.parentSource?.sessionId)
    else if (given[1] === 'write') admit(given[0])
    return call(...given)
  })
}

/**
 * What closes each open session. DSH drops an agent's handle, but keeps the effect that owns it.
 * @param {any} ctx
 * @returns {Map<string, () => Promise<void>>}
 */
export function closers(ctx) {
  const found = new Map()
  for (const fiber of [...ctx.registry.values()].flatMap(runtime => [...runtime.fibers])) {
    for (const effect of fiber._disposables) {
      const label = effect[Symbol.for('cordis.effect')]?.label ?? ''
      const id = /^agentLoop\.lifecycle\((.*)\)$/s.exec(label)?.[1]
      if (id) found.set(id, effect)
    }
  }
  return found
}

/**
 * Keeps the messages in a session's queue, which nothing could bring back. Closing it would drop
 * them, and closing its subagent would wake it to take them. Returns what ends this.
 * @param {any} ctx
 * @param {string} id
 */
export function freezeQueue(ctx, id) {
  const agent = ctx.agents.get(id) ?? { inbox: {} }
  agent.wakeDriver = agent.inbox.clear = () => {}
  return () => delete agent.wakeDriver && delete agent.inbox.clear
}

/**
 * One write. The public calls cannot give a pin its old place, and archiving drops it.
 * @param {any} ctx
 * @param {(list: string[], name: string) => string[]} edit
 */
export function editMarks(ctx, edit) {
  const registry = ctx.workspaceRegistry
  return registry.enqueueOperation(() => {
    const names = ['archivedSessionIds', 'pinnedSessionIds']
    const lists = names.map(name => [name, edit(registry.state[name], name)])
    return registry.setState({ ...registry.state, ...Object.fromEntries(lists) })
  })
}

/**
 * All that a workspace lists, including sessions that DSH did not find when it started.
 * @param {any} workspace
 * @returns {string[]}
 */
export const membersOf = workspace => workspace.record.sessionIds

/**
 * One write. The public call takes no session whose project's folder is gone, or that has no log yet.
 * @param {any} ctx
 * @param {any} workspace
 * @param {string[]} arriving
 * @param {(list: string[]) => string[]} edit
 */
export function editMembers(ctx, workspace, arriving, edit) {
  for (const id of arriving) ctx.workspaceRegistry.host.rememberSessionPath(id, workspace.path)
  return workspace.mutate((/** @type {any} */ old) => ({ ...old, sessionIds: edit(old.sessionIds) }))
}

/**
 * A table of another plugin's storage.
 * @param {any} ctx
 * @param {string} unit
 * @param {string} name
 * @returns {Dsh.Table | undefined}
 */
export const table = (ctx, unit, name) => ctx.storageDomain.get(unit)?.table(name)

/** The projection cache, from which a row has its title. */
export const cache = (/** @type {Dsh.Context} */ ctx) => table(ctx, 'session_projcache', 'sessions')

/**
 * DSH 0.2.2 has `edit` in place of `delete`.
 * @param {any} ctx
 * @param {string} sessionId
 * @param {string} id
 */
export function deleteTask(ctx, sessionId, id) {
  const schedule = ctx.get('schedule')
  return schedule.delete ? schedule.delete({ sessionId, id }) : schedule.edit({ id, action: 'delete' })
}

/**
 * Has the scheduler look at its tasks again.
 * @param {any} ctx
 */
export function wakeScheduler(ctx) {
  ctx.get('schedule')?.runtime?.requestDrive()
}
