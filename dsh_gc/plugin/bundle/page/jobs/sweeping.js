// The dialog that cleans up unused files, with thumbnails of the pictures that would go.
import { aside, tick } from '../parts/controls.js'
import { PlanDialog } from '../parts/dialogs.js'
import { gallery, going } from '../parts/outcomes.js'
import { Fragment, h, useState } from '../state/react.js'
import { words } from '../state/store.js'

const SWITCHES = ['young', 'all_caches', 'all_temp']

/** @param {{ switches: Record<string, boolean> }} props */
export function SweepDialog({ switches }) {
  const { t, span, sentences } = words.use()
  const [request, setRequest] = useState(switches)
  return h(PlanDialog, {
    title: t('sweep'),
    job: 'sweep',
    request,
    view: plan => h(Sweep, { plan }),
    summary: (/** @type {Gc.Plan} */ { frees, frees_at_once: now, keep_seconds: seconds }) => sentences(
      now > 0 && t('sweep.now', { bytes: now }),
      frees > now && t('delete.toTrash', { bytes: frees - now, span: span(seconds) })),
    options: SWITCHES.map(one =>
      tick(t(`sweep.${one}`), Boolean(request[one]), isOn => setRequest({ ...request, [one]: isOn }))),
    confirm: { label: t('sweep'), look: 'primary' },
    done: ({ trashed, freed }) => sentences(
      freed > 0 && t('freed', { bytes: freed }),
      trashed > 0 && t('sweep.trashed', { bytes: trashed })) || t('sweep.done'),
  })
}

/** @param {{ plan: Gc.SweepPlan }} props */
function Sweep({ plan }) {
  const { t } = words.use()
  return h(Fragment, null,
    plan.refusals.length === 0 && h('p', null, t(plan.is_empty ? 'sweep.nothing' : 'sweep.intro')),
    going(plan),
    gallery(plan),
    plan.put_back > 0 && h('p', null, t('sweep.putBack', { n: plan.put_back })),
    plan.young.files > 0 && aside(t('sweep.waiting', plan.young)))
}
