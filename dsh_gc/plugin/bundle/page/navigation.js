// DSH keeps showing a session that has been closed, and cannot open it again until the tab has left it.

/** @param {Dsh.NavigatingContext} ctx */
export function leaveClosedSessions(ctx) {
  /** @type {Dsh.SessionRow | undefined} The head of the conversation in view. */
  let head
  const leave = () => {
    head = undefined
    ctx.uiWorkspace.startSession(undefined, {}) // with options, it reuses a blank one
  }
  const follow = () => {
    const { byId } = ctx.sessions.list.getSnapshot()
    const line = new Set(Object.values(byId).filter(row => row.retainedBy.mainView).map(({ id }) => id))
    for (const id of line) if (byId[id]?.origin === 'subagent') line.add(byId[id].parentId ?? id)
    const id = [...line].at(-1) ?? head?.id ?? ''
    if (id in byId) head = line.size ? byId[id] : undefined
    // A tab that was not connected hears of no removal. It only gets a list without that row.
    else if (head?.id === id && !head.blank) leave()
  }
  follow()
  ctx.effect(() => ctx.sessions.list.subscribe(follow))
  ctx.remote.$on('api-session/removed', id => id === head?.id && leave())
}
