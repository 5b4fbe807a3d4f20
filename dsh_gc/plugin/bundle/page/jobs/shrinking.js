// The dialog that shrinks sessions, with their sizes and their pictures before and after.
import { aside, list, tick } from '../parts/controls.js'
import { PlanDialog } from '../parts/dialogs.js'
import { opener } from '../parts/glimpse.js'
import { skipped } from '../parts/outcomes.js'
import { Fragment, h, useState } from '../state/react.js'
import { words } from '../state/store.js'

const SWITCHES = ['drop_images', 'drop_files']

/** @param {{ selectors: { ids: string[] } | { all: true } }} props */
export function ShrinkDialog({ selectors }) {
  const { t, span, named } = words.use()
  const [switches, setSwitches] = useState(/** @type {Record<string, boolean>} */ ({}))
  return h(PlanDialog, {
    title: t('shrink'),
    job: 'shrink',
    request: { ...selectors, ...switches },
    view: plan => h(Shrink, { plan }),
    summary: plan => t('shrink.frees', { bytes: plan.frees, span: span(plan.keep_seconds) }),
    options: SWITCHES.map(one =>
      tick(t(`shrink.${one}`), Boolean(switches[one]), isOn => setSwitches({ ...switches, [one]: isOn }))),
    confirm: { label: t('shrink'), look: 'primary' },
    done: ({ frees }, { conversations }) => t('shrink.done', { names: named(conversations), bytes: frees }),
  })
}

/** @param {{ plan: Gc.ShrinkPlan }} props */
function Shrink({ plan }) {
  const { t, size } = words.use()
  const { conversations, samples } = plan
  if (plan.is_empty) return h(Fragment, null, h('p', null, t('shrink.nothing')), skipped(plan.skipped))
  /** @type {(src: string, caption: string) => import('react').ReactNode} */
  const figure = (src, caption) =>
    h('figure', null, h('img', { src, alt: caption }), h('figcaption', null, aside(caption)))
  return h(Fragment, null,
    h('p', null, t('shrink.intro', { n: plan.keep_turns })),
    h('div', { className: 'gc-card gc-few' },
      list(conversations, one => [opener(one), aside(`${size(one.before)} → ${size(one.after)}`)])),
    conversations.some(one => one.shared) && aside(t('shrink.shared')),
    samples.map((one, key) => h('div', { key, className: 'gc-pair' },
      figure(one.before, t('shrink.before', { bytes: one.bytes })),
      figure(one.after, t('shrink.after', { bytes: one.after_bytes })))),
    skipped(plan.skipped))
}
