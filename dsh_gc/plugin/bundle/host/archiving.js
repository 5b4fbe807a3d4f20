// Archiving several sessions at once, by DSH's own means and rules.
import { activityOf } from './events.js'
import { failure } from './failure.js'

/**
 * DSH archives a session that has a turn or a task only if it may `stop` those.
 * @param {Dsh.Context} ctx
 * @param {Record<string, unknown>} request
 */
export async function archive(ctx, { ids, archived, stop = false }) {
  const isUsable = Array.isArray(ids) && ids.every(id => typeof id === 'string')
  if (!isUsable || typeof archived !== 'boolean' || typeof stop !== 'boolean') throw failure('bad_request')
  const registry = ctx.workspaceRegistry
  /** @type {Gc.Archiving} */
  const { done, left } = { done: [], left: [] }
  for (const id of ids) {
    try {
      await (archived ? registry.archiveSession(id, { stopActivity: stop }) : registry.unarchiveSession(id))
      done.push(id)
    } catch (error) {
      left.push({ id, activity: await activityOf(ctx, id), text: `${error}` })
    }
  }
  return { done, left }
}
