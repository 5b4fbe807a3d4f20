// Reading what a session does, as DSH tells it.

/**
 * The user's messages and late answers. DSH logs them as they enter the queue.
 * @param {Dsh.Event} event
 * @returns {Dsh.Prompt[]}
 */
export function promptsIn({ type, data }) {
  if (type !== 'agent/inbox/spliced') return []
  return data.inserted.filter(({ source }) => source.kind.startsWith('user'))
}

/**
 * The kinds of work that it has under way or ahead, such as `turn` and `schedule`.
 * @param {Dsh.Context} ctx
 * @param {string} sessionId
 * @returns {Promise<string[]>}
 */
export async function activityOf(ctx, sessionId) {
  const work = await ctx.waterfall('workspace/session-activity', { sessionId }, async () => [])
  return work.map((/** @type {{ kind: string }} */ one) => one.kind)
}
