// DSH keeps showing a session that has been closed, and cannot open it again until the tab has left it.

/** @param {Dsh.NavigatingContext} ctx */
export function leaveClosedSessions(ctx) {
  /** @type {string | undefined} The head of the conversation in view. Its row goes before we hear. */
  let head
  const follow = () => {
    const { byId } = ctx.sessions.list.getSnapshot()
    const line = new Set(Object.values(byId).filter(row => row.retainedBy.mainView).map(({ id }) => id))
    for (const id of line) if (byId[id]?.origin === 'subagent') line.add(byId[id].parentId ?? id)
    if (line.size || (head && head in byId)) head = [...line].at(-1)
  }
  follow()
  ctx.effect(() => ctx.sessions.list.subscribe(follow))
  ctx.remote.$on('api-session/removed', (id) => {
    if (id === head) ctx.uiWorkspace.startSession(undefined, {}) // with options, it reuses a blank one
  })
}
