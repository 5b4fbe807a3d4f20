// Conversations as a list to sort and tick. Only the rows in sight are rendered.
import { h, useEffect, useMemo, useState } from '../state/react.js'
import { changes, words } from '../state/store.js'
import { aside, button } from './controls.js'
import { opener } from './glimpse.js'

/** @import { ReactNode } from 'react' */

const ROW_PX = 48
const RENDERED = 30 // more than the list can show, so that Tab always finds a next row
const ABOVE = 8

/** @typedef {Gc.Named & { id: string, key: string, frees: number, date: string | null }} Row */
/** @typedef {{ by: 'frees' | 'date', direction: 1 | -1 }} Order */
/**
 * @template {Row} R
 * @typedef {{ chosen: R[], ticked: Set<string>, tick(some: R[], isOn: boolean): void }} Selection
 */

/**
 * What is out of sight is never chosen, and a new `filter` unticks it.
 * @template {Row} R
 * @param {R[]} shown
 * @param {string} filter
 * @returns {Selection<R>}
 */
export function useSelection(shown, filter) {
  const [ticked, setTicked] = useState(/** @type {Set<string>} */ (new Set()))
  const chosen = shown.filter(({ key }) => ticked.has(key))
  useEffect(() => setTicked(new Set(chosen.map(({ key }) => key))), [filter])
  useEffect(() => setTicked(new Set()), [changes.use()]) // until it is read again, the list has old rows
  /** @type {Selection<R>['tick']} */
  const tick = (some, isOn) => {
    const next = new Set(ticked)
    for (const { key } of some) next[isOn ? 'add' : 'delete'](key)
    setTicked(next)
  }
  return { chosen, ticked, tick }
}

/**
 * @param {{ title?: string | null, project: string | null }} one
 * @param {string} text
 */
export const fits = ({ title, project }, text) =>
  [title ?? '', project ?? ''].some(one => one.toLowerCase().includes(text.toLowerCase()))

/**
 * @param {object} props
 * @param {any[]} props.shown
 * @param {Selection<any>} props.selection
 * @param {ReactNode} props.heading
 * @param {string} props.dated What the date is that of.
 * @param {Order['by']} props.by The order at first.
 * @param {(one: any) => string} props.note The line under a title.
 * @param {string} props.filter A new one goes back to the top.
 * @param {ReactNode} props.ifEmpty
 */
export function Table({ shown, selection, heading, dated, by, note, filter, ifEmpty }) {
  const { t } = words.use()
  const [order, setOrder] = useState(/** @type {Order} */ ({ by, direction: -1 }))
  const rows = useMemo(() => sorted(shown, order), [shown, order])
  /** @type {(column: Order['by'], label: string) => ReactNode} */
  const sorter = (column, label) => {
    const isOn = order.by === column
    const sort = () => setOrder({ by: column, direction: isOn && order.direction < 0 ? 1 : -1 })
    const arrow = isOn ? (order.direction < 0 ? ' ↓' : ' ↑') : ''
    return button(label + arrow, sort, { 'look': 'quiet', 'aria-pressed': isOn })
  }
  return h('div', { className: 'gc-table' },
    h('div', { className: 'gc-session' },
      h('input', {
        'type': 'checkbox',
        'aria-label': t('list.everything'),
        'checked': shown.length > 0 && selection.chosen.length === shown.length,
        'onChange': event => selection.tick(shown, event.target.checked),
      }),
      heading,
      sorter('date', dated),
      sorter('frees', t('list.frees'))),
    rows.length === 0
      ? h('p', null, ifEmpty)
      : h(Rows, { key: JSON.stringify([filter, order]), rows, selection, note }))
}

/** @param {{ rows: Row[], selection: Selection<Row>, note(one: Row): string }} props */
function Rows({ rows, selection, note }) {
  const { size, day, title } = words.use()
  const [top, setTop] = useState(0)
  const first = Math.max(0, Math.min(top - ABOVE, rows.length - RENDERED))
  const items = rows.slice(first, first + RENDERED).map((one, n) =>
    h('li', { 'key': one.key, 'aria-posinset': first + n + 1, 'aria-setsize': rows.length },
      h('label', { className: 'gc-session', style: { height: ROW_PX } },
        h('input', {
          'type': 'checkbox',
          'aria-label': title(one),
          'checked': selection.ticked.has(one.key),
          'onChange': event => selection.tick([one], event.target.checked),
        }),
        h('span', { className: 'gc-lines' }, opener(one), aside(note(one))),
        aside(day(one.date)),
        aside(size(one.frees)))))
  /** @param {import('react').UIEvent} event */
  const onScroll = event => setTop(Math.floor(event.currentTarget.scrollTop / ROW_PX))
  return h('div', { className: 'gc-rows', onScroll },
    h('ul', { style: { height: rows.length * ROW_PX, paddingTop: first * ROW_PX } }, items))
}

/**
 * @param {Row[]} some
 * @param {Order} order
 */
function sorted(some, { by, direction }) {
  /** @param {Row} one */
  const key = one => (by === 'frees' ? one.frees : Date.parse(one.date ?? '') || 0)
  return some.toSorted((a, b) => direction * (key(a) - key(b)))
}
