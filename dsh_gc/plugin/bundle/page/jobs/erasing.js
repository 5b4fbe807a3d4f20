// The dialog that erases a text, or the secrets that were found, from every session.
import { aside, caution, fold, list, name, tick } from '../parts/controls.js'
import { PlanDialog } from '../parts/dialogs.js'
import { explained, gaps } from '../parts/outcomes.js'
import { Fragment, h, useState } from '../state/react.js'
import { words } from '../state/store.js'

/** @param {{ secret: Gc.Secret }} props */
export function EraseDialog({ secret }) {
  const { t } = words.use()
  const [only, setOnly] = useState(/** @type {number[] | undefined} */ (undefined))
  const [isSure, setSure] = useState(false)
  return h(PlanDialog, {
    title: t('erase'),
    job: 'redact',
    request: { ...secret, only },
    view: plan => h(Erasure, { plan, only, onChoose: setOnly }),
    options: tick(t('sure'), isSure, setSure),
    confirm: { label: t('erase'), look: 'danger', disabled: !isSure },
    done: ({ remains }) => t(remains.length ? 'erase.doneInPart' : 'erase.done'),
    result: done =>
      h(Fragment, null, caution(t('erase.seen')), h(Remains, { done, heading: 'erase.remains' })),
  })
}

/** @param {{ plan: Gc.RedactionPlan, only?: number[], onChoose(only: number[]): void }} props */
function Erasure({ plan, only, onChoose }) {
  const { t, placed } = words.use()
  const chosen = only ?? plan.matches.map(({ number }) => number)
  /** @param {Gc.Match} match */
  const card = ({ number, excerpt, length, secret, places }) => {
    const others = chosen.filter(one => one !== number)
    const choose = (/** @type {boolean} */ isOn) => onChoose(isOn ? [...others, number] : others)
    const facts = [secret && t(`key.${secret}`), t('erase.length', { n: length })]
    return h('section', { key: number, className: 'gc-card gc-stack' },
      tick(name(excerpt), chosen.includes(number), choose, { disabled: others.length === 0 }),
      aside(facts.filter(Boolean).join(' · ')),
      list(places, place => [name(placed(place))]))
  }
  return h(Fragment, null,
    h('p', null, t(plan.is_empty ? 'erase.nothing' : 'erase.intro')),
    plan.matches.map(card),
    plan.deleted_copies > 0 && h('p', null, t('erase.copies', { n: plan.deleted_copies })),
    h(Remains, { done: plan, heading: 'erase.stays' }))
}

/** @param {{ done: Gc.Erased, heading: string }} props */
function Remains({ done, heading }) {
  const { t } = words.use()
  return h(Fragment, null,
    fold(t(heading, { n: done.remains.length }), done.remains.length > 0 && explained(done.remains), true),
    fold(t('erase.written'), list(done.project_files, path => [name(path)]), true),
    gaps(done.not_searched))
}
