// What is large, and what the user can do about it.
import { DeleteDialog } from '../jobs/deleting.js'
import { EmptyDialog } from '../jobs/emptying.js'
import { ShrinkDialog } from '../jobs/shrinking.js'
import { SweepDialog } from '../jobs/sweeping.js'
import { aside, button, list, row } from '../parts/controls.js'
import { opener } from '../parts/glimpse.js'
import { standingRefusals } from '../parts/obstacles.js'
import { Fragment, h } from '../state/react.js'
import { show, storageTab, words } from '../state/store.js'

const LARGEST = 5

/** @type {Record<string, { verb: string, open(): void }>} */
const STEPS = {
  'sweep': { verb: 'sweep.open', open: () => show(SweepDialog, { switches: {} }) },
  'grace': { verb: 'sweep.open', open: () => show(SweepDialog, { switches: { young: true } }) },
  'all-caches': { verb: 'sweep.open', open: () => show(SweepDialog, { switches: { all_caches: true } }) },
  'all-temp': { verb: 'sweep.open', open: () => show(SweepDialog, { switches: { all_temp: true } }) },
  'trash': { verb: 'trash.emptyIt', open: () => show(EmptyDialog, { request: {} }) },
  'archived': { verb: 'way.delete', open: () => show(DeleteDialog, { selectors: { archived: true } }) },
  'orphaned-subagents': {
    verb: 'way.delete',
    open: () => show(DeleteDialog, { selectors: { orphaned_subagents: true } }),
  },
  'shrink': { verb: 'shrink.open', open: () => show(ShrinkDialog, { selectors: { all: true } }) },
}

/** @param {{ overview: Gc.Overview }} props */
export function Space({ overview }) {
  const { t, size, day, folder } = words.use()
  const parts = Object.entries(overview.parts).filter(([, bytes]) => bytes).sort(([, a], [, b]) => b - a)
  const steps = overview.steps.filter(({ step }) => step in STEPS)
  const largest = overview.conversations.toSorted((a, b) => b.frees - a.frees).slice(0, LARGEST)
  const bar = parts.map(([part, bytes]) =>
    h('span', { 'key': part, 'data-part': part, 'title': t(`part.${part}`), 'style': { flexGrow: bytes } }))
  /** @param {Gc.Step} one */
  const offer = ({ step, bytes, conversations: n }) => {
    const [{ verb, open }, label] = [STEPS[step], t(`step.${step}`, { n })]
    return [row(
      h('div', { className: 'gc-lines' }, h('h3', null, label), aside(t(`step.${step}.why`))),
      h('b', null, size(bytes)),
      button(t(verb), open, { 'aria-label': `${t(verb)} ${label}` }))]
  }
  /** @param {Gc.Conversation} one */
  const session = (one) => {
    const selectors = { ids: [one.id] }
    return [row(
      h('div', { className: 'gc-lines' },
        opener(one),
        aside([folder(one.project), day(one.last_activity)].filter(Boolean).join(' · '))),
      h('b', null, size(one.frees)),
      button(t('shrink.open'), () => show(ShrinkDialog, { selectors })),
      button(t('way.delete'), () => show(DeleteDialog, { selectors })))]
  }
  return h(Fragment, null,
    standingRefusals(overview.refusals),
    h('div', { 'className': 'gc-bar', 'aria-hidden': true }, bar),
    h('div', { className: 'gc-legend' },
      list(parts, ([part, bytes]) =>
        [h('span', null, h('i', { 'data-part': part }), t(`part.${part}`)), aside(size(bytes))])),
    overview.outside_bytes > 0 && aside(t('storage.outside', { bytes: overview.outside_bytes })),
    h('h4', null, t('steps')),
    h('div', { className: 'gc-steps' }, list(steps, offer) || aside(t('steps.none'))),
    largest.length > 0 && h(Fragment, null,
      row(
        h('h4', null, t('largest')),
        button(t('largest.all'), () => storageTab.set('sessions'), { look: 'quiet' })),
      h('div', { className: 'gc-steps' }, list(largest, session))))
}
