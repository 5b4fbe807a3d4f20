// Reading a session's events as DSH logs them.

/**
 * The user's messages and late answers. DSH logs them as they enter the queue.
 * @param {Dsh.Event} event
 * @returns {Dsh.Prompt[]}
 */
export function promptsIn({ type, data }) {
  if (type !== 'agent/inbox/spliced') return []
  return data.inserted.filter(({ source }) => source.kind.startsWith('user'))
}
