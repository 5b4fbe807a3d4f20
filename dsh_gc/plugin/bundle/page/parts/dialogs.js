// The two kinds of dialog: one that shows a plan and asks, and one that acts at once.
import { prepare, run, upload } from '../state/api.js'
import { Fragment, h, useEffect, useState } from '../state/react.js'
import { changes, closeDialog, dismiss, show, tell, words } from '../state/store.js'
import { useJob, useWork } from '../state/work.js'
import { button, caution, Dialog, fold } from './controls.js'
import { Failure, Refusals, stoppedTurns, useWaivers, Waived } from './obstacles.js'
import { failures, problems, Progress, skipped, warnings } from './outcomes.js'

/** @import { ReactNode } from 'react' */
/** @import { Following } from '../state/api.js' */

/**
 * What to tell the user at the end. With `remarks`, the dialog stays open to show them.
 * @typedef {Gc.Notice & { remarks?: ReactNode }} Ending
 */

/**
 * @param {Gc.Receipt} receipt
 * @param {string} text
 * @returns {Ending}
 */
export function endingOf(receipt, text) {
  const over = [...receipt.expired_runs, ...receipt.undone_runs]
  dismiss(({ run = '' }) => over.includes(run))
  return {
    text: receipt.failures.length && !receipt.until ? '' : text,
    run: receipt.until ? receipt.run : undefined,
    canFree: receipt.trashed > 0,
    remarks: failures(receipt.failures),
  }
}

/** @param {Ending} ending */
function finish({ text, run, canFree }) {
  closeDialog()
  if (text) tell({ text, run, canFree })
}

/** @param {Ending | undefined} ending */
function useEnding(ending) {
  useEffect(() => ending && !ending.remarks ? finish(ending) : undefined, [ending])
}

/**
 * No component, so that the dialog which is open stays, and still knows who had the focus.
 * @param {string} title
 * @param {Ending} ending
 */
function remarked(title, ending) {
  const close = () => finish(ending)
  return h(Dialog, { title, onEscape: close, footer: button(words.get().t('close'), close) },
    ending.text && h('p', null, ending.text),
    ending.remarks)
}

/** @param {{ title: string, act(following: Following, more: object): Promise<Ending | undefined> }} props */
export function ActionDialog({ title, act }) {
  const { t } = words.use()
  const waivers = useWaivers()
  const work = useWork(waivers.request, following => act(following, waivers.request))
  useEnding(work.value)
  if (work.value?.remarks) return remarked(title, work.value)
  const leave = work.isBusy ? work.cancel : closeDialog
  return h(Dialog, { title, onEscape: leave, footer: button(t(work.isBusy ? 'cancel' : 'close'), leave) },
    work.error ? h(Failure, { error: work.error, waivers, onRetry: work.again }) : h(Progress, { work }))
}

/**
 * Sends a file to DSH, and then shows the dialog that is about it.
 * @template {object} P
 * @param {string} title
 * @param {File} file
 * @param {(props: P & { file?: string }) => import('react').ReactElement} component
 * @param {P} props
 */
export const showWithFile = (title, file, component, props) => show(ActionDialog, {
  title,
  async act({ signal }) {
    const id = await upload(file, signal)
    closeDialog()
    return void show(component, { ...props, file: id })
  },
})

/**
 * Sends back the id of the plan that it shows. If that has grown, dsh-gc refuses, and it asks again.
 * @param {object} props
 * @param {string} props.title
 * @param {string} props.job
 * @param {Record<string, unknown> | null} props.request Null until there is something to ask.
 * @param {(plan: any) => ReactNode} props.view
 * @param {(plan: any) => ReactNode} [props.summary] Stays in sight, beside the buttons.
 * @param {ReactNode} [props.meanwhile] In the place of the view, until there is a plan.
 * @param {ReactNode} [props.options]
 * @param {'small' | 'large'} [props.size]
 * @param {{ label: string, look: 'primary' | 'danger', disabled?: boolean }} props.confirm
 * @param {(receipt: any, plan: any) => string} props.done
 * @param {(receipt: any, plan: any) => ReactNode} [props.result] Shown afterwards, until the user closes it.
 * @param {(plan: any) => void} [props.onPlan]
 */
export function PlanDialog({ title, job, request, view, summary, options, size = 'large', ...props }) {
  const { t, named } = words.use()
  const [approved, setApproved] = useState(/** @type {Record<string, unknown> | null} */ (null))
  const [lastError, setLastError] = useState(/** @type {Gc.Message | undefined} */ (undefined))
  const waivers = useWaivers()
  const asked = request && { ...request, ...waivers.request }
  const preview = useJob(job, approved ? null : asked, changes.use())
  /** @type {Gc.Plan | undefined} */
  const plan = request ? preview.value : undefined
  const action = useWork(approved, async (following) => {
    const shown = /** @type {Gc.Plan} */ (plan)
    /** @type {Gc.Receipt} */
    const receipt = await run(job, approved ?? {}, following).catch((error) => {
      throw { ...error, stopped: error.has_stopped ? shown.running : [] }
    })
    const ending = endingOf(receipt, props.done(receipt, shown))
    const remarks = [props.result?.(receipt, shown), ...surprises(receipt, shown), ending.remarks]
      .filter(Boolean)
    return { ...ending, remarks: remarks.length > 0 && h(Fragment, null, ...remarks) }
  })
  useEnding(action.value)
  useEffect(() => {
    if (!preview.value) return
    prepare()
    props.onPlan?.(preview.value)
  }, [preview.value])
  useEffect(() => {
    if (!action.error) return
    setLastError(action.error)
    setApproved(null)
  }, [action.error])
  if (action.value?.remarks) return remarked(title, action.value)

  const work = approved ? action : preview
  const canApply = plan && !preview.isBusy && !approved && !plan.is_empty && !plan.refusals.length
  const apply = () => {
    setLastError(undefined)
    setApproved({ ...asked, apply: true, plan: plan?.plan })
  }
  const leave = approved ? action.cancel : closeDialog
  const { label, look, disabled } = props.confirm
  const footer = h(Fragment, null,
    h('div', { className: 'gc-summary', role: 'status' },
      work.isBusy ? h(Progress, { work }) : canApply && summary?.(plan)),
    button(t('cancel'), leave),
    button(label, apply, { look, disabled: !canApply || disabled }))
  const isFixed = Boolean(approved)
  const fields = options && h('fieldset', { className: 'gc-options', disabled: isFixed }, options)
  const obstacle = { waivers, onRetry: preview.again }
  return h(Dialog, { title, size, onEscape: leave, options: fields, footer },
    // The plan that follows has the refusals, as they are now.
    lastError && h(Failure, { error: { ...lastError, refusals: [] } }),
    preview.error && h(Failure, { error: preview.error, ...obstacle }),
    !plan && props.meanwhile,
    plan && h('fieldset', { 'className': 'gc-stack', 'aria-busy': preview.isBusy, 'disabled': isFixed },
      h(Refusals, { found: plan.refusals, headline: 'refusals', ...obstacle }),
      h(Refusals, { found: plan.damage, headline: 'refusals.files', ...obstacle }),
      h(Waived, { waivers }),
      plan.running.length > 0 && caution(t('stops', { names: named(plan.running) })),
      view(plan),
      fold(t('spared', { n: plan.spared.length }), problems(plan.spared), true),
      plan.expiring.bytes > 0 && job !== 'empty' && h('p', null, t('expiring', plan.expiring)),
      warnings(plan.warnings)))
}

/**
 * A plan that has shrunk since it was shown goes ahead. So tell what it has left out.
 * @param {Gc.Receipt} receipt
 * @param {Gc.Plan} shown
 */
function surprises(receipt, shown) {
  const known = new Set(shown.skipped?.map(one => one.id ?? one.path))
  const staying = shown.running.filter(({ id = '' }) => !receipt.deleted.includes(id))
  return [
    skipped(receipt.skipped.filter(one => !known.has(one.id ?? one.path)), 'skipped.since'),
    receipt.has_stopped && receipt.failures.length > 0 && stoppedTurns(staying),
  ]
}
