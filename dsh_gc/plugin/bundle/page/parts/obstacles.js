// Whatever stops a job: what it is about, why, and the buttons that go on.
import { noteChange } from '../state/api.js'
import { Fragment, h, useState } from '../state/react.js'
import { words } from '../state/store.js'
import { aside, button, caution, fold, list, name, row } from './controls.js'
import { Progress, wayOf, wayOn } from './outcomes.js'

/** @import { Work } from '../state/work.js' */

/**
 * The refusals that the user has chosen to go on in spite of. That holds for one dialog only.
 * @typedef {{ waived: Gc.Message[], request: { waive?: string[] }, add(some: Gc.Message[]): void }} Waivers
 */

/** @returns {Waivers} */
export function useWaivers() {
  const [waived, setWaived] = useState(/** @type {Gc.Message[]} */ ([]))
  const request = waived.length > 0 ? { waive: waived.map(one => `${one.waiver}`) } : {}
  return { waived, request, add: some => setWaived([...waived, ...some]) }
}

/** @param {{ found: Gc.Message[], headline: string, waivers?: Waivers, onRetry?(): void }} props */
export function Refusals({ found, headline, waivers, onRetry }) {
  const { t, message, subject } = words.use()
  if (found.length === 0) return null
  const waivable = found.filter(({ waiver }) => waiver && !waivers?.request.waive?.includes(waiver))
  /** @param {Gc.Message} one */
  const cells = (one) => {
    const id = one.session?.listed && ['damaged', 'over_limit'].includes(one.cause ?? '') && one.session.id
    return [row(
      h('div', { className: 'gc-lines' }, name(subject(one)), aside(message(one))),
      id ? h(Fragment, null, wayOn('recover', id), wayOn('delete', id)) : wayOf(one))]
  }
  return caution(
    h('p', null, t(headline)),
    list(found, cells),
    onRetry && found.some(one => one.cause !== 'damaged') && row(aside(''), button(t('retry'), onRetry)),
    waivers && waivable.length > 0
    && row(aside(risksOf(waivable)), button(t('waive'), () => waivers.add(waivable))))
}

/** @param {{ waivers: Waivers }} props */
export function Waived({ waivers: { waived } }) {
  const { t, subject, sentences } = words.use()
  const names = [...new Set(waived.map(one => t('quoted', { title: subject(one) })))]
  return names.length > 0 && caution(sentences(t('waive.chosen', { names }), risksOf(waived)))
}

/** @param {Gc.Message[]} waived */
function risksOf(waived) {
  const risks = waived.map(({ code }) => (code === 'tags_unreadable' ? 'waive.risk.tags' : 'waive.risk'))
  return [...new Set(risks)].map(risk => words.get().t(risk)).join(' ')
}

/**
 * @param {object} props
 * @param {Gc.Message & { stopped?: Gc.Named[] }} props.error
 * @param {Waivers} [props.waivers]
 * @param {() => void} [props.onRetry]
 */
export function Failure({ error, waivers, onRetry }) {
  const { t, message, subject } = words.use()
  const { stopped = [], refusals = [] } = error
  if (refusals.length > 0 && stopped.length === 0) {
    return h('div', { role: 'alert' },
      h(Refusals, { found: refusals, headline: 'refusals', waivers, onRetry }))
  }
  return h('div', { className: 'gc-error', role: 'alert' },
    subject(error) && h('h3', null, name(subject(error))),
    h('p', null, stopped.length > 0 && error.code === 'interrupted' ? t('cancelled') : message(error)),
    stoppedTurns(stopped),
    fold(t('details'), error.detail && h('pre', null, error.detail)),
    (onRetry || error.button) && row(onRetry && button(t('retry'), onRetry), wayOf(error)))
}

/** @param {Gc.Named[]} heads Of conversations that stay, though their work was stopped for the job. */
export function stoppedTurns(heads) {
  const { t, quoted } = words.get()
  return list(heads, one => [row(h('p', null, t('stopped', { name: quoted(one) })), wayOn('open', one.id))])
}

/**
 * Progress that can be cancelled, or an error that can be retried.
 * @param {{ work: Work<unknown> }} props
 */
export function Waiting({ work }) {
  const { t } = words.use()
  if (work.error) return h(Failure, { error: work.error, onRetry: work.again })
  return work.isBusy && row(h(Progress, { work }), button(t('cancel'), work.cancel))
}

/**
 * The refusals that any deletion would meet, where no job is under way.
 * @param {Gc.Message[]} found
 */
export function standingRefusals(found) {
  const headline = found.every(one => one.lets_sessions_go) ? 'refusals.damage' : 'refusals.unread'
  return h(Refusals, { found, headline, onRetry: noteChange })
}
