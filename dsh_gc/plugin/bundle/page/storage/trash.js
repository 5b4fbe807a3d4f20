// The trash: the sessions and files that were deleted, restoring them, and deleting them for good.
import { EmptyDialog } from '../jobs/emptying.js'
import { restore } from '../jobs/undoing.js'
import { aside, button, row, searchBox } from '../parts/controls.js'
import { wayOn } from '../parts/outcomes.js'
import { fits, Table, useSelection } from '../parts/table.js'
import { Fragment, h, useState } from '../state/react.js'
import { show, words } from '../state/store.js'
import { earlierBytes, Run } from './changes.js'

/** @param {{ overview: Gc.Overview }} props */
export function Trash({ overview: { trash } }) {
  const { t } = words.use()
  const runs = trash.filter(one => one.is_deletion || one.deleted.length > 0)
  const isPlain = (/** @type {Gc.Run} */ one) =>
    one.deleted.length > 0 && one.state === 'kept' && !one.undone_in_part
  const held = trash.filter(one => !one.is_deletion).reduce((sum, one) => sum + earlierBytes(one), 0)
  return h(Fragment, null,
    row(
      aside(t(runs.length ? 'trash.intro' : 'trash.none')),
      (runs.length > 0 || held > 0) && button(t('way.free'), () => show(EmptyDialog, { request: {} }))),
    runs.some(isPlain) && h(Deleted, { runs: runs.filter(isPlain) }),
    runs.filter(one => one.is_deletion && !isPlain(one)).map(one => h(Run, { key: one.run, one })),
    held > 0 && row(aside(t('trash.held', { bytes: held })), wayOn('changes')))
}

/** @param {{ runs: Gc.Run[] }} props */
function Deleted({ runs }) {
  const { t, day, folder } = words.use()
  const [query, setQuery] = useState('')
  const text = query.trim()
  const shown = runs
    .flatMap(({ run, time, until, due, deleted }) =>
      deleted.map(one => ({ ...one, run, until, due, key: `${run} ${one.id}`, date: time })))
    .filter(one => fits(one, text))
  const selection = useSelection(shown, text)
  const { chosen } = selection
  const [ids, how] = [chosen.map(({ id }) => id), { disabled: chosen.length === 0 }]
  /** @param {(typeof shown)[number]} one */
  const note = one =>
    [folder(one.project), t(one.due ? 'trash.isDue' : 'trash.keptUntil', { day: day(one.until) })]
      .filter(Boolean).join(' · ')
  return h(Fragment, null,
    row(
      searchBox(t('trash.search'), query, setQuery),
      button(t('trash.restore'), () => restore(chosen), how),
      button(t('trash.erase'), () => show(EmptyDialog, { request: { ids } }), how)),
    h(Table, {
      shown,
      selection,
      note,
      filter: text,
      heading: aside(t('list.count', { n: shown.length })),
      dated: t('trash.deletedOn'),
      by: 'date',
      ifEmpty: t('list.noTitle'),
    }))
}
