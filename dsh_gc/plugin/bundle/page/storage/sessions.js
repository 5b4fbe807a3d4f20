// Every conversation: finding some, and what can be done with those that are ticked.
import { exportSessions } from '../jobs/archives.js'
import { setArchived } from '../jobs/archiving.js'
import { DeleteDialog } from '../jobs/deleting.js'
import { ShrinkDialog } from '../jobs/shrinking.js'
import { aside, button, choice, row, searchBox, usePause } from '../parts/controls.js'
import { Waiting } from '../parts/obstacles.js'
import { fits, Table, useSelection } from '../parts/table.js'
import { Fragment, h, useMemo, useState } from '../state/react.js'
import { show, words } from '../state/store.js'
import { Searched, sighting, useContentSearch } from './searching.js'

const SHORTEST_UNASKED = 4 // a shorter text is in nearly every session

/** @type {Record<string, (one: Gc.Conversation) => boolean>} */
const KINDS = { all: () => true, current: one => !one.archived, archived: one => one.archived }

/** @param {{ overview: Gc.Overview, version: string | null }} props */
export function Sessions({ overview: { conversations }, version }) {
  const { t, folder, badges } = words.use()
  const [query, setQuery] = useState('')
  const [kind, setKind] = useState('all')
  const text = query.trim()
  const search = useContentSearch(text, version)
  const { secret, found, hits } = search
  const fitting = useMemo(
    () => conversations
      .filter(one => hits.has(one.id) || (!secret?.secrets && fits(one, text)))
      .map(one => ({ ...one, key: one.id, date: one.last_activity })),
    [conversations, text, secret, hits],
  )
  const shown = useMemo(() => fitting.filter(KINDS[kind]), [fitting, kind])
  const filter = JSON.stringify([text, kind, Boolean(secret?.secrets)])
  const selection = useSelection(shown, filter)
  const willSearch = fitting.length === 0 && !secret && text.length >= SHORTEST_UNASKED
  usePause(text, () => willSearch && search.start({ containing: text }))

  /** @param {import('react').FormEvent} event */
  const onSubmit = (event) => {
    event.preventDefault()
    if (text) search.start({ containing: text })
  }
  const toggleSecrets = () => {
    setQuery('')
    search.start(secret?.secrets ? null : { secrets: true })
  }
  const kinds = Object.entries(KINDS)
    .map(([key, is]) => [key, t(`list.${key}`, { n: fitting.filter(is).length })])
  const nothing = found?.elsewhere.length ? 'onlyElsewhere' : found || !text ? 'none' : 'noTitle'
  return h(Fragment, null,
    h('form', { className: 'gc-row', role: 'search', onSubmit },
      searchBox(t('list.search'), query, setQuery),
      button(t('list.searchContent'), () => {}, { type: 'submit', disabled: !text }),
      button(t('list.secrets'), toggleSecrets, { 'aria-pressed': Boolean(secret?.secrets) })),
    h(Waiting, { work: search.work }),
    found && secret && h(Searched, { found, secret }),
    h(Actions, { chosen: selection.chosen }),
    h(Table, {
      shown,
      selection,
      filter,
      heading: choice(t('list.kind'), kind, Object.fromEntries(kinds), setKind),
      dated: t('list.last_activity'),
      by: 'frees',
      note: one => sighting(hits.get(one.id))
        ?? [folder(one.project), ...badges(one)].filter(Boolean).join(' · '),
      ifEmpty: !willSearch && !search.work.isBusy && t(`list.${nothing}`),
    }))
}

/** @param {{ chosen: Gc.Conversation[] }} props */
function Actions({ chosen }) {
  const { t } = words.use()
  const [ids, how] = [chosen.map(({ id }) => id), { disabled: chosen.length === 0 }]
  const [current, archived] = [chosen.filter(KINDS.current), chosen.filter(KINDS.archived)]
  return row(
    aside(t('list.selected', { n: ids.length })),
    archived.length > 0 && button(t('unarchive'), () => setArchived(archived, false)),
    (current.length > 0 || how.disabled) && button(t('archive'), () => setArchived(current, true), how),
    button(t('export'), () => exportSessions(ids), how),
    button(t('shrink.open'), () => show(ShrinkDialog, { selectors: { ids } }), how),
    button(t('way.delete'), () => show(DeleteDialog, { selectors: { ids } }), how))
}
