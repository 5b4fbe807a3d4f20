// Where the space is, and the steps that free most.
import { aside, button, list, row } from './controls.js'
import { DeleteDialog } from './deleting.js'
import { Fragment, h } from './react.js'
import { ShrinkDialog } from './shrinking.js'
import { show, words } from './store.js'
import { SweepDialog } from './sweeping.js'
import { EmptyDialog } from './trash.js'

/** @type {Record<string, (step: Gc.Step) => void>} */
const REVIEWS = {
  'sweep': () => show(SweepDialog, { switches: {} }),
  'grace': () => show(SweepDialog, { switches: { young: true } }),
  'all-caches': () => show(SweepDialog, { switches: { all_caches: true } }),
  'all-temp': () => show(SweepDialog, { switches: { all_temp: true } }),
  'trash': () => show(EmptyDialog, { request: {} }),
  'archived': () => show(DeleteDialog, { selectors: { archived: true } }),
  'orphaned-subagents': () => show(DeleteDialog, { selectors: { orphaned_subagents: true } }),
  'shrink': () => show(ShrinkDialog, { selectors: { all: true } }),
  'largest': ({ id = '' }) => show(DeleteDialog, { selectors: { ids: [id] } }),
}

/** @param {{ overview: Gc.Overview }} props */
export function Space({ overview }) {
  const { t, size } = words.use()
  const parts = Object.entries(overview.parts).filter(([, bytes]) => bytes).sort(([, a], [, b]) => b - a)
  const steps = overview.refusals.length ? [] : overview.steps.filter(({ step }) => step in REVIEWS)
  const bar = parts.map(([part, bytes]) =>
    h('span', { 'key': part, 'data-part': part, 'title': t(`part.${part}`), 'style': { flexGrow: bytes } }))
  return h(Fragment, null,
    h('div', { 'className': 'gc-bar', 'aria-hidden': true }, bar),
    h('div', { className: 'gc-legend' },
      list(parts, ([part, bytes]) =>
        [h('span', null, h('i', { 'data-part': part }), t(`part.${part}`)), aside(size(bytes))])),
    overview.outside_bytes > 0 && aside(t('storage.outside', { bytes: overview.outside_bytes })),
    row(h('h3', null, t('steps')), button(t('sweep.open'), () => show(SweepDialog, { switches: {} }))),
    steps.length === 0 && aside(t('steps.none')),
    h('div', { className: 'gc-steps' },
      list(steps, (step) => {
        const label = t(`step.${step.step}`, { n: step.conversations })
        const described = { 'aria-label': `${t('steps.review')} ${label}` }
        const review = button(t('steps.review'), () => REVIEWS[step.step](step), described)
        return [h('span', null, label), row(aside(size(step.bytes)), review)]
      })))
}
