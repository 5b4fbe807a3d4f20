// How work is shown: its progress, and what dsh-gc has to say about sessions and files.
import { Fragment, h } from '../state/react.js'
import { ways, words } from '../state/store.js'
import { aside, button, fold, list, name, row } from './controls.js'

/** @import { Work } from '../state/work.js' */

/** dsh-gc's kinds of file, as the few that a user tells apart. The first of each is the one counted. */
const GROUPS = {
  sessions: ['conversation', 'subagent', 'cache_record'],
  images: ['image', 'variant'],
  files: ['file', 'link'],
  written: ['written_file'],
  output: ['spill', 'shell_output'],
}

/** @param {{ work: Work<unknown> }} props */
export function Progress({ work: { progress: { done = 0, total, is_offline: isOffline }, isCancelled } }) {
  const { t } = words.use()
  const isReading = !isCancelled && total !== undefined && done < total
  const state = isCancelled ? 'cancelling' : isOffline ? 'offline' : 'working'
  return h('label', { className: 'gc-progress' },
    h('progress', { max: total, value: isReading ? done : undefined }),
    aside(isReading ? t('reading', { done, total }) : t(state)))
}

/**
 * The button with which a message leads on, if it has one.
 * @param {string | null | undefined} way
 * @param {string} [subject] The session, or the run, that it is about.
 */
export const wayOn = (way, subject = '') =>
  way && (subject || way !== 'open') && button(words.get().t(`way.${way}`), () => ways.get()[way](subject))

/** @param {Gc.Message} said */
export const headOf = ({ session }) => (session?.parents?.at(-1) ?? session)?.id

/** @param {Gc.Message} said */
export const wayOf = said => wayOn(said.button, headOf(said))

/** @param {Gc.Message[]} found */
export function problems(found) {
  const { message, subject } = words.get()
  return list(found, one => [subject(one) && name(subject(one)), row(aside(message(one)), wayOf(one))])
}

/** @param {Gc.Message[]} found */
export const warnings = found => fold(words.get().t('warnings', { n: found.length }), problems(found))

/** @param {Gc.Message[]} found */
export const failures = found =>
  found.length > 0 && h(Fragment, null, h('h3', null, words.get().t('failures')), problems(found))

/** @param {Gc.Explained[]} things */
export function explained(things) {
  const { t, message, placed, quoted } = words.get()
  return list(things, ({ reason, held_by: holders = [], ...one }) => {
    const why = holders.length ? t('delete.heldBy', { holders: holders.map(quoted) }) : message(reason)
    return [name(placed(one)), row(aside(why), wayOn(reason.button, one.id))]
  })
}

/** @param {Gc.Explained[]} things */
export const skipped = (things, heading = 'skipped') =>
  fold(words.get().t(heading, { n: things.length }), explained(things), true)

/** @param {Gc.Plan} plan */
export function going({ goes }) {
  const { t, size } = words.get()
  /** @param {Gc.Plan['goes']} some */
  const sizeOf = some => size(some.reduce((sum, one) => sum + one.bytes, 0))
  const rows = []
  let rest = goes
  for (const [group, kinds] of Object.entries(GROUPS)) {
    const counted = rest.filter(({ kind }) => (group === 'output' ? kinds : [kinds[0]]).includes(kind))
    if (counted.length === 0) continue
    const n = counted.reduce((sum, one) => sum + one.files, 0)
    rows.push([t(`goes.${group}`, { n }), sizeOf(rest.filter(({ kind }) => kinds.includes(kind)))])
    rest = rest.filter(({ kind }) => !kinds.includes(kind))
  }
  if (rest.length > 0) rows.push([t('goes.rest'), sizeOf(rest)])
  return list(rows, ([what, bytes]) => [what, aside(bytes)])
}

/** @param {Gc.Gallery} found */
export function gallery({ images, thumbnails }) {
  const { t, size } = words.get()
  const unseen = images - thumbnails.length
  const figures = thumbnails.map(({ bytes, webp }, key) =>
    h('figure', { key },
      webp ? h('img', { src: `data:image/webp;base64,${webp}`, alt: t('picture', { bytes }) }) : h('div'),
      h('figcaption', null, aside(size(bytes)))))
  return images > 0 && h(Fragment, null,
    h('div', { className: 'gc-gallery' }, figures),
    unseen > 0 && aside(t('more', { n: unseen })))
}

/** @param {Record<string, number>} counts Of what a search could not read as text. */
export function gaps(counts) {
  const { t } = words.get()
  const some = Object.entries(counts).flatMap(([gap, n]) => (n ? t(`gap.${gap}`, { n }) : []))
  return some.length > 0 && aside(t('search.gaps', { gaps: some }))
}
