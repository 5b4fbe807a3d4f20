// The sweep's dialog, with thumbnails of the images that would go.
import { aside, tick } from './controls.js'
import { PlanDialog } from './dialogs.js'
import { going } from './outcomes.js'
import { Fragment, h, useState } from './react.js'
import { words } from './store.js'

const SWITCHES = ['young', 'all_caches', 'all_temp']

/** @param {{ switches: Record<string, boolean> }} props */
export function SweepDialog({ switches }) {
  const { t, span } = words.use()
  const [request, setRequest] = useState(switches)
  return h(PlanDialog, {
    title: t('sweep'),
    job: 'sweep',
    request,
    view: plan => h(Sweep, { plan }),
    summary: plan => t('sweep.frees', { bytes: plan.frees, span: span(plan.keep_seconds) }),
    options: SWITCHES.map(one =>
      tick(t(`sweep.${one}`), Boolean(request[one]), isOn => setRequest({ ...request, [one]: isOn }))),
    confirm: { label: t('sweep'), look: 'primary' },
    done: ({ trashed, freed }) => t('sweep.done', { trashed, freed }),
  })
}

/** @param {{ plan: Gc.SweepPlan }} props */
function Sweep({ plan }) {
  const { t, size } = words.use()
  const unseen = plan.images - plan.thumbnails.length
  const figures = plan.thumbnails.map(({ bytes, webp }, key) =>
    h('figure', { key },
      webp ? h('img', { src: `data:image/webp;base64,${webp}`, alt: t('sweep.image', { bytes }) }) : h('div'),
      h('figcaption', null, aside(size(bytes)))))
  return h(Fragment, null,
    h('p', null, t(plan.is_empty ? 'sweep.nothing' : 'sweep.intro')),
    going(plan),
    figures.length > 0 && h('div', { className: 'gc-gallery' }, figures),
    unseen > 0 && aside(t('more', { n: unseen })),
    plan.put_back > 0 && h('p', null, t('sweep.putBack', { n: plan.put_back })),
    plan.young.files > 0 && aside(t('sweep.waiting', plan.young)))
}
