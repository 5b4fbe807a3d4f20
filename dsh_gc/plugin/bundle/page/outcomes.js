// How work is shown: its progress, its error, and what dsh-gc has to say about paths and sessions.
import { aside, button, caution, fold, list, name, row } from './controls.js'
import { Fragment, h } from './react.js'
import { words } from './store.js'

/** @import { Work } from './work.js' */

/** @param {{ work: Work<unknown> }} props */
export function Progress({ work: { progress: { done = 0, total }, isCancelled } }) {
  const { t } = words.use()
  const isReading = !isCancelled && total !== undefined && done < total
  const text = isReading ? t('reading', { done, total }) : t(isCancelled ? 'cancelling' : 'working')
  return h('label', { className: 'gc-progress' },
    h('progress', { max: total, value: isReading ? done : undefined }),
    aside(text))
}

/** @param {{ error: Gc.Message, onRetry?(): void }} props */
export function Failure({ error, onRetry }) {
  const { t, message } = words.use()
  return h('div', { className: 'gc-error', role: 'alert' },
    h('p', null, message(error)),
    refusals(error.refusals ?? []),
    fold(t('details'), error.detail && h('pre', null, error.detail)),
    onRetry && button(t('retry'), onRetry))
}

/**
 * Progress that can be cancelled, or an error that can be retried. For work outside a dialog.
 * @param {{ work: Work<unknown> }} props
 */
export function Waiting({ work }) {
  const { t } = words.use()
  if (work.error) return h(Failure, { error: work.error, onRetry: work.again })
  return work.isBusy && row(h(Progress, { work }), button(t('cancel'), work.cancel))
}

/** @param {Gc.Message[]} found */
export function problems(found) {
  const { message, lineage } = words.get()
  return list(found, ({ session, ...one }) =>
    [session ? name(lineage(session)) : one.path && name(one.path), aside(message(one))])
}

/** @param {Gc.Message[]} found */
export const warnings = found => fold(words.get().t('warnings', { n: found.length }), problems(found))

/** @param {Gc.Message[]} found */
export function refusals(found) {
  const { t } = words.get()
  const headline = t(found.every(one => one.lets_sessions_go) ? 'refusals.damage' : 'refusals')
  return found.length > 0
    && caution(h('p', null, headline), problems(found), h('p', null, t('refusals.remedy')))
}

/** @param {Gc.Message[]} found */
export const failures = found =>
  found.length > 0 && h(Fragment, null, h('h3', null, words.get().t('failures')), problems(found))

/** @param {Gc.Explained[]} things */
export function explained(things) {
  const { t, message, title } = words.get()
  return list(things, (one) => {
    const holders = one.held_by?.map(title) ?? []
    return [name(title(one)), aside(holders.length ? t('delete.heldBy', { holders }) : message(one.reason))]
  })
}

/** @param {Gc.Explained[]} things */
export const skipped = things => fold(words.get().t('skipped', { n: things.length }), explained(things), true)

/** @param {Gc.Plan} plan */
export function going({ goes }) {
  const { t, size } = words.get()
  const worthARow = goes.filter(({ kind }) => kind !== 'link' || !goes.some(one => one.kind === 'file'))
  return list(worthARow, ({ kind, files, bytes }) => [t(`kind.${kind}`, { n: files }), aside(size(bytes))])
}
