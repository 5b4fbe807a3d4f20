// Editing the storages that DSH has in memory. A file that was edited behind it would be overwritten.
import { deleteTask, editMarks, editMembers, membersOf, table } from './internals.js'

/**
 * @param {Dsh.Context} ctx
 * @param {string} unit
 * @param {Gc.Entry[]} entries
 */
export async function remove(ctx, unit, entries) {
  if (unit === 'workspace') {
    const going = new Set(entries.map(({ key }) => key))
    await removeMembers(ctx, going)
    await editMarks(ctx, list => list.filter(id => !going.has(id)))
    return
  }
  for (const { session, place, key } of entries) {
    if (unit === 'schedule') await deleteTask(ctx, session, key)
    else await tableOf(ctx, unit, place).delete(key)
  }
}

/**
 * Adds those that are absent, and so is harmless to repeat.
 * @param {Dsh.Context} ctx
 * @param {string} unit
 * @param {Gc.Entry[]} entries
 */
export async function restore(ctx, unit, entries) {
  if (unit === 'workspace') {
    await editMarks(ctx, (list, name) => inserted(list, entries.filter(({ place }) => place[1] === name)))
    await restoreMembers(ctx, entries.filter(({ place }) => place[0] === 'tables'))
    return
  }
  for (const { place, key, value } of entries) {
    const records = tableOf(ctx, unit, place)
    if (!records.get(key)) await records.put(key, value)
  }
  if (unit === 'schedule') ctx.emit('schedule/changed')
}

/**
 * Gives records other values. DSH keeps its old cache in no table, so none is ever to be dropped.
 * @param {Dsh.Context} ctx
 * @param {string} unit
 * @param {Gc.Entry[]} entries
 */
export async function amend(ctx, unit, entries) {
  for (const { place, key, value } of entries) {
    const records = tableOf(ctx, unit, place)
    if (records.get(key)) await records.put(key, value)
  }
  if (unit === 'schedule') ctx.emit('schedule/changed')
}

/**
 * Takes sessions out of their workspaces, and puts them into those of the entries.
 * @param {Dsh.Context} ctx
 * @param {{ ids: string[], entries: Gc.Entry[], make: string[], drop: string[] }} edit
 */
export async function regroup(ctx, { ids, entries, make, drop }) {
  const registry = ctx.workspaceRegistry
  for (const folder of make) if (entries.some(({ value }) => value === folder)) await registry.create(folder)
  await removeMembers(ctx, new Set(ids))
  await restoreMembers(ctx, entries)
  for (const workspace of registry.list()) {
    const isUnused = drop.includes(workspace.path) && membersOf(workspace).length === 0
    if (isUnused) await registry.delete(workspace.id)
  }
}

/**
 * @param {Dsh.Context} ctx
 * @param {Set<string>} going
 */
async function removeMembers(ctx, going) {
  for (const workspace of ctx.workspaceRegistry.list()) {
    if (!membersOf(workspace).some(id => going.has(id))) continue
    await editMembers(ctx, workspace, [], list => list.filter(id => !going.has(id)))
  }
}

/**
 * @param {Dsh.Context} ctx
 * @param {Gc.Entry[]} entries Each has its workspace's path, since that may have a new id by now.
 */
async function restoreMembers(ctx, entries) {
  const workspaces = ctx.workspaceRegistry.list()
  for (const workspace of workspaces) {
    // DSH does not start with a session in two workspaces.
    const elsewhere = new Set(workspaces.filter(other => other !== workspace).flatMap(membersOf))
    const own = entries.filter(({ key, value }) => value === workspace.path && !elsewhere.has(key))
    const ids = own.map(({ key }) => key)
    if (ids.length) await editMembers(ctx, workspace, ids, list => inserted(list, own))
  }
}

/**
 * @param {string[]} list
 * @param {Gc.Entry[]} entries
 */
function inserted(list, entries) {
  const [result, present] = [[...list], new Set(list)]
  for (const { key, position } of entries.toSorted((a, b) => a.position - b.position)) {
    if (!present.has(key)) result.splice(position, 0, key)
    present.add(key)
  }
  return result
}

/**
 * @param {Dsh.Context} ctx
 * @param {string} unit
 * @param {string[]} place
 */
function tableOf(ctx, unit, place) {
  const found = table(ctx, unit, place[1])
  if (!found) throw new Error(`the storage ${unit} is closed`)
  return found
}
