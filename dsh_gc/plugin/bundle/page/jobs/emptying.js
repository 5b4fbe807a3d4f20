// The dialog that deletes for good what is in the trash.
import { caution, list, tick } from '../parts/controls.js'
import { PlanDialog } from '../parts/dialogs.js'
import { opener } from '../parts/glimpse.js'
import { Fragment, h, useState } from '../state/react.js'
import { words } from '../state/store.js'

/** @param {{ request: { run?: string, ids?: string[] } }} props */
export function EmptyDialog({ request }) {
  const { t, named } = words.use()
  const [isSure, setSure] = useState(false)
  /** @param {Gc.EmptyingPlan} plan */
  const view = plan => h(Fragment, null,
    plan.is_empty && plan.refusals.length === 0 && h('p', null, t('empty.nothing')),
    list(plan.conversations, one => [opener(one)]),
    repeated(plan).length > 0 && caution(t('empty.copies', { names: named(repeated(plan)) })),
    plan.files > 0 && h('p', null, t('empty.files', { n: plan.files })),
    plan.changes > 0 && h('p', null, t('empty.changes', { n: plan.changes })))
  return h(PlanDialog, {
    title: t('deleteForGood'),
    job: 'empty',
    request,
    view,
    size: 'small',
    summary: plan => t('delete.frees', { bytes: plan.frees }),
    options: tick(t('sure'), isSure, setSure),
    confirm: { label: t('deleteForGood'), look: 'danger', disabled: !isSure },
    done: ({ freed }) => t('freed', { bytes: freed }),
  })
}

/** @param {Gc.EmptyingPlan} plan */
function repeated({ conversations }) {
  const seen = new Set()
  return conversations.filter(({ id }) => seen.size === seen.add(id).size).map(({ title }) => ({ title }))
}
