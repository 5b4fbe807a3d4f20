// The two kinds of dialog: one that shows a plan and asks, and one that acts at once.
import { prepare, run } from './api.js'
import { button, Dialog } from './controls.js'
import { Failure, failures, Progress, refusals, warnings } from './outcomes.js'
import { Fragment, h, useEffect, useState } from './react.js'
import { closeDialog, notice, words } from './store.js'
import { useJob, useWork } from './work.js'

/** @import { ReactNode } from 'react' */
/** @import { Following } from './api.js' */

/**
 * What to tell the user at the end. With `remarks`, the dialog stays open to show them.
 * @typedef {{ text: string, run?: string, remarks?: ReactNode }} Ending
 */

/**
 * @param {Gc.Receipt} receipt
 * @param {string} text
 * @returns {Ending}
 */
export const endingOf = (receipt, text) => ({
  text: receipt.failures.length && !receipt.until ? '' : text,
  run: receipt.until ? receipt.run : undefined,
  remarks: failures(receipt.failures),
})

/** @param {Ending} ending */
function finish({ text, run }) {
  closeDialog()
  if (text) notice.set({ text, run })
}

/** @param {Ending | undefined} ending */
function useEnding(ending) {
  useEffect(() => ending && !ending.remarks ? finish(ending) : undefined, [ending])
}

/** @param {{ title: string, ending: Ending }} props */
function Remarks({ title, ending }) {
  const close = () => finish(ending)
  const footer = button(words.use().t('close'), close)
  return h(Dialog, { title, onEscape: close, footer },
    ending.text && h('p', null, ending.text),
    ending.remarks)
}

/** @param {{ title: string, act(following: Following): Promise<Ending | undefined> }} props */
export function ActionDialog({ title, act }) {
  const { t } = words.use()
  const work = useWork(title, act)
  useEnding(work.value)
  if (work.value?.remarks) return h(Remarks, { title, ending: work.value })
  const leave = work.isBusy ? work.cancel : closeDialog
  return h(Dialog, { title, onEscape: leave, footer: button(t(work.isBusy ? 'cancel' : 'close'), leave) },
    work.error ? h(Failure, { error: work.error, onRetry: work.again }) : h(Progress, { work }))
}

/**
 * Sends back the id of the plan that it shows. If that has grown, dsh-gc refuses, and it asks again.
 * @param {object} props
 * @param {string} props.title
 * @param {string} props.job
 * @param {Record<string, unknown> | null} props.request Null until there is something to ask.
 * @param {(plan: any) => ReactNode} props.view
 * @param {(plan: any) => ReactNode} [props.summary] Stays in sight, above the buttons.
 * @param {ReactNode} [props.options]
 * @param {{ label: string, look: 'primary' | 'danger', disabled?: boolean }} props.confirm
 * @param {(receipt: any) => string} props.done
 * @param {(receipt: any) => ReactNode} [props.result] Shown afterwards, until the user closes it.
 * @param {(plan: any) => void} [props.onPlan]
 */
export function PlanDialog({ title, job, request, view, summary, options, confirm, done, result, onPlan }) {
  const { t } = words.use()
  const [approved, setApproved] = useState(/** @type {Record<string, unknown> | null} */ (null))
  const [lastError, setLastError] = useState(/** @type {Gc.Message | undefined} */ (undefined))
  const preview = useJob(job, request)
  const action = useWork(approved, async (following) => {
    const receipt = await run(job, approved ?? {}, following)
    const ending = endingOf(receipt, done(receipt))
    return result ? { ...ending, remarks: h(Fragment, null, result(receipt), ending.remarks) } : ending
  })
  useEnding(action.value)
  useEffect(() => {
    if (!preview.value) return
    prepare()
    onPlan?.(preview.value)
  }, [preview.value])
  useEffect(() => {
    if (!action.error) return
    setLastError(action.error)
    setApproved(null)
    preview.again()
  }, [action.error])
  if (action.value?.remarks) return h(Remarks, { title, ending: action.value })

  /** @type {Gc.Plan | undefined} */
  const plan = request ? preview.value : undefined
  const work = approved ? action : preview
  const error = preview.error ?? lastError
  const canApply = plan && !preview.isBusy && !approved && !plan.is_empty && !plan.refusals.length
  const apply = () => {
    setLastError(undefined)
    setApproved({ ...request, apply: true, plan: plan?.plan })
  }
  const leave = approved ? action.cancel : closeDialog
  const footer = h(Fragment, null,
    h('div', { className: 'gc-summary', role: 'status' },
      work.isBusy ? h(Progress, { work }) : canApply && summary?.(plan)),
    button(t('cancel'), leave),
    button(confirm.label, apply, { look: confirm.look, disabled: !canApply || confirm.disabled }))
  const fields = options && h('fieldset', { className: 'gc-options', disabled: Boolean(approved) }, options)
  return h(Dialog, { title, onEscape: leave, options: fields, footer },
    error && h(Failure, { error, onRetry: preview.error && preview.again }),
    plan && h('div', { 'className': 'gc-stack', 'aria-busy': preview.isBusy },
      refusals(plan.refusals),
      view(plan),
      plan.expiring.bytes > 0 && job !== 'empty' && h('p', null, t('expiring', plan.expiring)),
      warnings(plan.warnings)))
}
