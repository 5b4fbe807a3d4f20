// The dialog that deletes sessions.
import { aside, caution, fold, list, name, tick } from './controls.js'
import { PlanDialog } from './dialogs.js'
import { explained, going, skipped } from './outcomes.js'
import { Fragment, h, useState } from './react.js'
import { words } from './store.js'

const SCOPES = ['log', 'attachments', 'written']
const WARNED = /** @type {const} */ (['running', 'pinned', 'scheduled'])

/** @param {{ selectors: Gc.Selectors }} props */
export function DeleteDialog({ selectors }) {
  const { t, span } = words.use()
  const [scope, setScope] = useState('attachments')
  const [forGood, setForGood] = useState(false)
  const choices = SCOPES.map(one =>
    tick(t(`delete.scope.${one}`), one === scope, () => setScope(one), { type: 'radio', name: 'gc-scope' }))
  return h(PlanDialog, {
    title: t(selectors.ids?.length === 1 ? 'delete.one' : 'delete.several'),
    job: 'purge',
    request: { ...selectors, scope, for_good: forGood },
    view: plan => h(Purge, { plan }),
    summary: ({ frees: bytes, keep_seconds: seconds }) =>
      seconds ? t('delete.toTrash', { bytes, span: span(seconds) }) : t('delete.frees', { bytes }),
    options: h(Fragment, null,
      h('div', { 'role': 'radiogroup', 'aria-label': t('delete.scope'), 'className': 'gc-choices' }, choices),
      tick(t('delete.forGood'), forGood, setForGood)),
    confirm: { label: t(forGood ? 'deleteForGood' : 'delete'), look: 'danger' },
    done: ({ deleted, freed }) =>
      t(forGood ? 'delete.doneForGood' : 'delete.done', { n: deleted.length, bytes: freed }),
  })
}

/** @param {{ plan: Gc.PurgePlan }} props */
function Purge({ plan }) {
  const { t, size, title, badges } = words.use()
  const { conversations, written, kept } = plan
  if (plan.is_empty) return h(Fragment, null, h('p', null, t('delete.nothing')), skipped(plan.skipped))
  const subagents = conversations.flatMap(one => one.subagents)
  const marks = WARNED.filter(mark => conversations.some(one => one[mark]))
  const stays = kept.length > 0
    && h(Fragment, null, explained(kept), plan.more_kept > 0 && aside(t('more', { n: plan.more_kept })))
  return h(Fragment, null,
    conversations.length > 1 && h('h3', null, t('list.count', { n: conversations.length })),
    h('div', { className: 'gc-card' },
      list(conversations, one => [name(title(one)), aside([...badges(one), size(one.frees)].join(' · '))])),
    marks.length > 0 && caution(...marks.map(mark => h('p', null, t(`delete.${mark}`)))),
    fold(t('delete.subagents', { n: subagents.length }), list(subagents, one => [name(title(one))])),
    fold(t('delete.goes'), going(plan), true),
    fold(t('delete.written', { n: written.length }),
      list(written, one => [name(one.path), aside(size(one.bytes))]), true),
    fold(t('delete.stays', { n: kept.length + plan.more_kept }), stays, true),
    skipped(plan.skipped))
}
