// What was changed and not deleted, and can still be undone.
import { EmptyDialog } from '../jobs/emptying.js'
import { undo } from '../jobs/undoing.js'
import { aside, button, card, list, row } from '../parts/controls.js'
import { opener } from '../parts/glimpse.js'
import { Fragment, h, useState } from '../state/react.js'
import { show, words } from '../state/store.js'

const AT_FIRST = 10

/** @param {{ overview: Gc.Overview }} props */
export function Changes({ overview: { trash } }) {
  const { t } = words.use()
  const runs = trash.filter(one => !one.is_deletion)
  return h(Fragment, null,
    aside(t(runs.length ? 'changes.intro' : 'changes.none')),
    runs.map(one => h(Run, { key: one.run, one })))
}

/**
 * One run, which is undone or deleted whole.
 * @param {{ one: Gc.Run }} props
 */
export function Run({ one }) {
  const { t, day, time } = words.use()
  const [most, setMost] = useState(AT_FIRST)
  const { is_deletion: isDeletion } = one
  const deleted = new Set(isDeletion ? [] : one.deleted.map(({ id }) => id)) // the Trash has those
  const conversations = one.conversations.filter(({ id = '' }) => !deleted.has(id))
  const bytes = isDeletion ? one.bytes : earlierBytes(one)
  const empty = () => show(EmptyDialog, { request: { run: one.run } })
  return card(
    row(
      h('div', null,
        h('h3', null, `${t(`run.${one.command}`)} · ${time(one.time)}`),
        aside(t(`trash.${standing(one)}`, { bytes, day: day(one.until) }))),
      one.can_be_undone && button(t(isDeletion ? 'trash.restore' : 'undo'), () => undo(one.run)),
      !one.only_added && button(t(isDeletion ? 'trash.erase' : 'freeNow'), empty)),
    list(conversations.slice(0, most), head => [opener(isDeletion ? { ...head, run: one.run } : head)]),
    deleted.size > 0 && aside(t('changes.deleted', { n: deleted.size })),
    conversations.length > most
    && button(t('trash.showAll', { n: conversations.length }), () => setMost(Infinity), { look: 'quiet' }))
}

/**
 * Without the sessions that it deleted.
 * @param {Gc.Run} one
 */
export const earlierBytes = ({ bytes, deleted }) =>
  Math.max(deleted.reduce((rest, { frees }) => rest - frees, bytes), 0)

/** @param {Gc.Run} one */
function standing(one) {
  if (one.undone_in_part) return 'stuck'
  if (one.state !== 'kept') return one.state
  if (one.only_added) return one.can_be_undone ? 'added' : 'pastUndoing'
  return one.due ? 'due' : one.rewrote_logs ? 'earlier' : 'until'
}
