// The dialog that deletes sessions.
import { aside, button, caution, choice, fold, list, name, row, tick } from '../parts/controls.js'
import { PlanDialog } from '../parts/dialogs.js'
import { opener } from '../parts/glimpse.js'
import { explained, going, headOf, skipped, wayOn } from '../parts/outcomes.js'
import { runAhead } from '../state/api.js'
import { Fragment, h, useState } from '../state/react.js'
import { show, words } from '../state/store.js'
import { EmptyDialog } from './emptying.js'
import { restore } from './undoing.js'

const SCOPES = ['attachments', 'log', 'written']
const WARNED = /** @type {const} */ (['pinned', 'scheduled'])

/** @param {Gc.Selectors} selectors */
const requestFor = (selectors, scope = SCOPES[0], forGood = false) =>
  ({ ...selectors, scope, for_good: forGood })

/**
 * The plan with which the dialog would open.
 * @param {Gc.Selectors} selectors
 */
export const planAhead = selectors => runAhead('purge', requestFor(selectors))

/** @param {{ selectors: Gc.Selectors }} props */
export function DeleteDialog({ selectors }) {
  const { t, span, named } = words.use()
  const [scope, setScope] = useState(SCOPES[0])
  const [forGood, setForGood] = useState(false)
  const scopes = Object.fromEntries(SCOPES.map(one => [one, t(`delete.scope.${one}`)]))
  return h(PlanDialog, {
    title: t(selectors.ids?.length === 1 ? 'delete.one' : 'delete.several'),
    job: 'purge',
    request: requestFor(selectors, scope, forGood),
    view: plan => h(Purge, { plan, takesWritten: scope === 'written' }),
    summary: ({ frees: bytes, keep_seconds: seconds }) =>
      seconds ? t('delete.toTrash', { bytes, span: span(seconds) }) : t('delete.frees', { bytes }),
    options: h(Fragment, null,
      choice(t('delete.scope'), scope, scopes, setScope),
      tick(t('delete.forGood'), forGood, setForGood)),
    confirm: { label: t(forGood ? 'deleteForGood' : 'delete'), look: 'danger' },
    done({ deleted, freed: bytes }, /** @type {Gc.PurgePlan} */ { conversations }) {
      const gone = conversations.filter(({ id }) => deleted.includes(id))
      const names = named(gone)
      return gone.length > 0 ? t(forGood ? 'delete.doneForGood' : 'delete.done', { names, bytes }) : ''
    },
    result: passedOver,
  })
}

/**
 * Those that were shown and are not deleted, where the receipt gives no reason.
 * @param {Gc.Receipt} receipt
 * @param {Gc.PurgePlan} shown
 */
function passedOver({ deleted, skipped: left, failures }, { conversations }) {
  const { t, quoted } = words.get()
  const told = new Set([...deleted, ...left.map(one => one.id), ...failures.map(headOf)])
  return list(conversations.filter(({ id }) => !told.has(id)), one =>
    [row(h('p', null, t('delete.passedOver', { name: quoted(one) })), wayOn('delete', one.id))])
}

/** @param {{ plan: Gc.PurgePlan, takesWritten: boolean }} props */
function Purge({ plan, takesWritten }) {
  const { t, size, day, badges, quoted } = words.use()
  const { conversations, written, kept } = plan
  if (plan.is_empty) {
    return h(Fragment, null,
      list(plan.in_trash, one => [row(
        h('p', null, t('delete.inTrash', { name: quoted({ title: one.title }) })),
        button(t('trash.restore'), () => restore([one])),
        button(t('trash.erase'), () => show(EmptyDialog, { request: { ids: [`${one.id}`] } })))]),
      plan.in_trash.length === 0 && h('p', null, t('delete.nothing')),
      skipped(plan.skipped))
  }
  const subagents = conversations.flatMap(one => one.subagents)
  const marks = WARNED.filter(mark => conversations.some(one => one[mark]))
  const stays = kept.length > 0
    && h(Fragment, null, explained(kept), plan.more_kept > 0 && aside(t('more', { n: plan.more_kept })))
  /** @param {Gc.Conversation} one */
  const facts = one => [...badges(one), day(one.last_activity), size(one.frees)].filter(Boolean).join(' · ')
  return h(Fragment, null,
    h('div', { className: 'gc-card gc-few' }, list(conversations, one => [opener(one), aside(facts(one))])),
    takesWritten && h('div', null,
      h('h3', null, t('delete.written', { n: written.length })),
      aside(t('delete.written.shell')),
      list(written, one => [name(one.path), aside(size(one.bytes))])),
    marks.length > 0 && caution(...marks.map(mark => h('p', null, t(`delete.${mark}`)))),
    plan.running.length > 0 && aside(t('delete.output')),
    fold(t('delete.goes'), going(plan), true),
    fold(t('delete.subagents', { n: subagents.length }), list(subagents, one => [opener(one)])),
    fold(t('delete.stays', { n: kept.length + plan.more_kept }), stays, true),
    skipped(plan.skipped))
}
