// The trash: what it holds, restoring, and deleting for good.
import { run } from './api.js'
import { aside, button, list, name, row, tick } from './controls.js'
import { ActionDialog, endingOf, PlanDialog } from './dialogs.js'
import { Fragment, h, useState } from './react.js'
import { notice, show, words } from './store.js'

const AT_FIRST = 10

/**
 * @param {string} id Of the run.
 * @param {string[]} [ids] Its conversations, if not all.
 */
export function undo(id, ids) {
  const { t } = words.get()
  notice.set(null)
  show(ActionDialog, {
    title: t('undo'),
    act: async following =>
      endingOf(await run('undo', { run: id, ids, apply: true }, following), t('undo.done')),
  })
}

/** @param {{ overview: Gc.Overview }} props */
export function Trash({ overview: { trash } }) {
  const { t } = words.use()
  if (trash.length === 0) return h('p', null, t('trash.none'))
  return h(Fragment, null,
    row(aside(t('trash.intro')), button(t('trash.empty'), () => show(EmptyDialog, { request: {} }))),
    trash.map(one => h(Run, { key: one.run, one })))
}

/** @param {{ one: Gc.Run }} props */
function Run({ one }) {
  const { t, day, time, title } = words.use()
  const [most, setMost] = useState(AT_FIRST)
  const { conversations, only_added: hasAdded } = one
  /** @type {(label: string, ids?: string[]) => import('react').ReactNode[]} */
  const actions = (label, ids) => [
    one.can_be_undone && button(label, () => undo(one.run, ids)),
    !hasAdded && button(t('trash.erase'), () => show(EmptyDialog, { request: { run: one.run, ids } })),
  ]
  const isChange = hasAdded || one.rewrote_logs
  const areSeveral = conversations.length > 1 && !isChange
  return h('section', { className: 'gc-card gc-stack' },
    row(
      h('div', null,
        h('h3', null, `${t(`run.${one.command}`)} · ${time(one.time)}`),
        aside(t(`trash.${standing(one)}`, { bytes: one.bytes, day: day(one.until) }))),
      ...actions(t(isChange ? 'undo' : areSeveral ? 'trash.restoreAll' : 'trash.restore'))),
    list(conversations.slice(0, most), head =>
      [name(title(head)), areSeveral && row(...actions(t('trash.restore'), [head.id]))]),
    conversations.length > most
    && button(t('trash.showAll', { n: conversations.length }), () => setMost(Infinity), { look: 'quiet' }))
}

/** @param {Gc.Run} one */
function standing(one) {
  if (one.undone_in_part) return 'stuck'
  if (one.state !== 'kept') return one.state
  if (one.only_added) return one.can_be_undone ? 'added' : 'pastUndoing'
  return one.due ? 'due' : one.rewrote_logs ? 'earlier' : 'until'
}

/** @param {{ request: { run?: string, ids?: string[] } }} props */
export function EmptyDialog({ request }) {
  const { t, title } = words.use()
  const [isSure, setSure] = useState(false)
  /** @param {Gc.EmptyingPlan} plan */
  const view = plan => h(Fragment, null,
    plan.is_empty && h('p', null, t('empty.nothing')),
    list(plan.conversations, one => [name(title(one))]),
    plan.files > 0 && aside(t('empty.files', { n: plan.files })))
  return h(PlanDialog, {
    title: t('deleteForGood'),
    job: 'empty',
    request,
    view,
    summary: plan => t('delete.frees', { bytes: plan.frees }),
    options: tick(t('empty.sure'), isSure, setSure),
    confirm: { label: t('deleteForGood'), look: 'danger', disabled: !isSure },
    done: ({ freed }) => t('empty.done', { bytes: freed }),
  })
}
