// The dialog that shrinks sessions, with their sizes and their pictures before and after.
import { aside, caution, list, name, tick } from './controls.js'
import { PlanDialog } from './dialogs.js'
import { skipped } from './outcomes.js'
import { Fragment, h, useState } from './react.js'
import { words } from './store.js'

const SWITCHES = ['drop_images', 'drop_files']

/** @param {{ selectors: { ids: string[] } | { all: true } }} props */
export function ShrinkDialog({ selectors }) {
  const { t, span } = words.use()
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
    done: ({ shrunk, frees }) => t('shrink.done', { n: shrunk, bytes: frees }),
  })
}

/** @param {{ plan: Gc.ShrinkPlan }} props */
function Shrink({ plan }) {
  const { t, size, title } = words.use()
  const { conversations, samples } = plan
  if (plan.is_empty) return h(Fragment, null, h('p', null, t('shrink.nothing')), skipped(plan.skipped))
  /** @type {(src: string, caption: string) => import('react').ReactNode} */
  const figure = (src, caption) =>
    h('figure', null, h('img', { src, alt: caption }), h('figcaption', null, aside(caption)))
  return h(Fragment, null,
    h('p', null, t('shrink.intro', { n: plan.keep_turns })),
    h('div', { className: 'gc-card' },
      list(conversations, one => [name(title(one)), aside(`${size(one.before)} → ${size(one.after)}`)])),
    conversations.some(one => one.shared) && aside(t('shrink.shared')),
    conversations.some(one => one.running) && caution(t('stops')),
    samples.map((one, key) => h('div', { key, className: 'gc-pair' },
      figure(one.before, t('shrink.before', { bytes: one.bytes })),
      figure(one.after, t('shrink.after', { bytes: one.after_bytes })))),
    skipped(plan.skipped))
}
