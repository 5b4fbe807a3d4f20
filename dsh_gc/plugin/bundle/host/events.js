// Reading a session's events as DSH logs them.

/**
 * What the user has sent, or anyone has sent to start a turn. DSH logs that as it enters the queue.
 * @param {Dsh.Event} event
 * @returns {Dsh.Prompt[]}
 */
export function promptsIn({ type, data }) {
  if (type !== 'agent/inbox/spliced') return []
  return data.inserted.filter(({ source }) => source.kind === 'user' || data.target === 'next-turn')
}
