// Every conversation: searching, sorting, and ticking several. Only the rows in sight are rendered.
import { exportSessions } from './archives.js'
import { aside, button, name, row } from './controls.js'
import { DeleteDialog } from './deleting.js'
import { EraseDialog } from './erasing.js'
import { Waiting } from './outcomes.js'
import { Fragment, h, useMemo, useState } from './react.js'
import { Searched, sighting } from './searching.js'
import { ShrinkDialog } from './shrinking.js'
import { show, words } from './store.js'
import { useJob } from './work.js'

const ROW_PX = 48
const RENDERED = 30 // more than the list can show, so that Tab always finds a next row
const ABOVE = 8

/** @typedef {{ by: 'frees' | 'last_activity', direction: 1 | -1 }} Order */

/** @param {{ overview: Gc.Overview }} props */
export function Sessions({ overview: { conversations } }) {
  const { t } = words.use()
  const [query, setQuery] = useState('')
  const [searched, setSearched] = useState(/** @type {Gc.Secret | null} */ (null))
  const [order, setOrder] = useState(/** @type {Order} */ ({ by: 'frees', direction: -1 }))
  const [ticked, setTicked] = useState(/** @type {Set<string>} */ (new Set()))
  const secret = searched && (searched.containing ?? '') === query ? searched : null
  const search = useJob('search', secret, conversations)
  /** @type {Gc.Search | undefined} */
  const found = secret && !search.isBusy ? search.value : undefined
  const hits = useMemo(() => new Map(found?.hits.map(hit => [hit.conversation, hit])), [found])
  const hasHits = hits.size > 0 || Boolean(found?.elsewhere.length)
  const shown = useMemo(
    () => sorted(fitting(conversations, secret?.secrets ? null : query, hits), order),
    [conversations, query, secret, hits, order],
  )
  const ids = conversations.map(({ id }) => id).filter(id => ticked.has(id))

  /** @type {(some: Gc.Conversation[], isOn: boolean) => void} */
  const onTick = (some, isOn) => {
    const next = new Set(ticked)
    for (const { id } of some) next[isOn ? 'add' : 'delete'](id)
    setTicked(next)
  }
  /** @param {import('react').FormEvent} event */
  const onSubmit = (event) => {
    event.preventDefault()
    setSearched(query ? { containing: query } : null)
  }
  const toggleSecrets = () => {
    setQuery('')
    setSearched(secret?.secrets ? null : { secrets: true })
  }
  /** @param {Order['by']} by */
  const sorter = (by) => {
    const isOn = order.by === by
    const sort = () => setOrder({ by, direction: isOn && order.direction < 0 ? 1 : -1 })
    const arrow = isOn ? (order.direction < 0 ? ' ↓' : ' ↑') : ''
    return button(t(`list.${by}`) + arrow, sort, { 'look': 'quiet', 'aria-pressed': isOn })
  }
  return h(Fragment, null,
    h('form', { className: 'gc-row', role: 'search', onSubmit },
      h('input', {
        'type': 'search',
        'value': query,
        'placeholder': t('list.search'),
        'aria-label': t('list.search'),
        'onChange': event => setQuery(event.target.value),
      }),
      button(t('list.searchContent'), () => {}, { type: 'submit', disabled: !query }),
      button(t('list.secrets'), toggleSecrets, { 'aria-pressed': Boolean(secret?.secrets) })),
    h(Waiting, { work: search }),
    found && h(Searched, { found }),
    row(
      aside(t('list.selected', { n: ids.length })),
      button(t('export'), () => exportSessions(ids), { disabled: !ids.length }),
      button(t('shrink.open'), () => show(ShrinkDialog, { selectors: { ids } }), { disabled: !ids.length }),
      secret && hasHits
      && button(t(secret.secrets ? 'erase.secrets' : 'erase.text'), () => show(EraseDialog, { secret })),
      button(t('list.delete'), () => show(DeleteDialog, { selectors: { ids } }), { disabled: !ids.length })),
    h('div', { className: 'gc-table' },
      h('div', { className: 'gc-session' },
        h('input', {
          'type': 'checkbox',
          'aria-label': t('list.all'),
          'checked': shown.length > 0 && shown.every(({ id }) => ticked.has(id)),
          'onChange': event => onTick(shown, event.target.checked),
        }),
        aside(t('list.count', { n: shown.length })),
        sorter('last_activity'),
        sorter('frees')),
      h(Rows, { key: JSON.stringify([query, order]), shown, hits, ticked, onTick })))
}

/**
 * @param {object} props
 * @param {Gc.Conversation[]} props.shown
 * @param {Map<unknown, Gc.Hit>} props.hits
 * @param {Set<string>} props.ticked
 * @param {(some: Gc.Conversation[], isOn: boolean) => void} props.onTick
 */
function Rows({ shown, hits, ticked, onTick }) {
  const { t, size, day, title, badges } = words.use()
  const [top, setTop] = useState(0)
  if (shown.length === 0) return h('p', null, t('list.none'))
  const first = Math.max(0, Math.min(top - ABOVE, shown.length - RENDERED))
  const rows = shown.slice(first, first + RENDERED).map((one, n) =>
    h('li', { 'key': one.id, 'aria-posinset': first + n + 1, 'aria-setsize': shown.length },
      h('label', { className: 'gc-session', style: { height: ROW_PX } },
        h('input', {
          type: 'checkbox',
          checked: ticked.has(one.id),
          onChange: event => onTick([one], event.target.checked),
        }),
        h('span', null,
          name(title(one)),
          aside(sighting(hits.get(one.id))
            ?? [folderOf(one.project), ...badges(one)].filter(Boolean).join(' · '))),
        aside(day(one.last_activity)),
        aside(size(one.frees)))))
  /** @param {import('react').UIEvent} event */
  const onScroll = event => setTop(Math.floor(event.currentTarget.scrollTop / ROW_PX))
  return h('div', { className: 'gc-rows', onScroll },
    h('ul', { style: { height: shown.length * ROW_PX, paddingTop: first * ROW_PX } }, rows))
}

/** @param {string | null} project */
const folderOf = project => project?.split(/[\\/]/).findLast(Boolean)

/**
 * @param {Gc.Conversation[]} all
 * @param {string | null} query Null if only the content counts.
 * @param {Map<unknown, Gc.Hit>} byContent
 */
function fitting(all, query, byContent) {
  if (query === null) return all.filter(({ id }) => byContent.has(id))
  const text = query.trim().toLowerCase()
  return all.filter(({ id, title, project }) =>
    byContent.has(id) || [title ?? '', project ?? ''].some(one => one.toLowerCase().includes(text)))
}

/**
 * @param {Gc.Conversation[]} some
 * @param {Order} order
 */
function sorted(some, { by, direction }) {
  /** @param {Gc.Conversation} one */
  const key = one => (by === 'frees' ? one.frees : Date.parse(one.last_activity ?? '') || 0)
  return some.sort((a, b) => direction * (key(a) - key(b)))
}
