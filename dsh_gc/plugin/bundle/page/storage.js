// The Storage page in Settings: its heading, what is in the way, and its tabs.
import { run } from './api.js'
import { importSessions } from './archives.js'
import { aside, button, caution, FilePicker, row } from './controls.js'
import { ActionDialog, endingOf } from './dialogs.js'
import { Notice } from './notice.js'
import { refusals, Waiting, warnings } from './outcomes.js'
import { Fragment, h, useEffect, useId, useState } from './react.js'
import { Repair } from './repair.js'
import { Sessions } from './sessions.js'
import { Space } from './space.js'
import { changes, isStorageOpen, show, words } from './store.js'
import { Trash } from './trash.js'
import { useJob } from './work.js'

const TABS = { space: Space, sessions: Sessions, trash: Trash, repair: Repair }
const NAMES = /** @type {(keyof typeof TABS)[]} */ (Object.keys(TABS))
/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 }

export function Storage() {
  const { t } = words.use()
  const version = changes.use()
  const status = useJob('status', {}, version)
  const work = useJob('overview', {}, version)
  /** @type {Gc.Overview | undefined} */
  const overview = work.value
  useEffect(() => {
    isStorageOpen.set(true)
    return () => isStorageOpen.set(false)
  }, [])
  return h('div', { className: 'gc gc-storage gc-stack' },
    row(
      h('h2', null, t('storage')),
      button(t('storage.refresh'), () => changes.set(version + 1)),
      h(FilePicker, { label: t('import.open'), accept: '.zip', onPick: importSessions })),
    h('div', { className: 'gc-standing' },
      work.isBusy || !overview ? h(Waiting, { work }) : aside(t('storage.total', { ...overview }))),
    status.value && h(Obstacles, { status: status.value }),
    overview && refusals(overview.refusals),
    overview && h(Tabs, { overview }),
    overview && warnings(overview.warnings),
    h(Notice))
}

/** @param {{ status: Gc.Status }} props */
function Obstacles({ status }) {
  const { t } = words.use()
  const recover = () => show(ActionDialog, {
    title: t('storage.recover'),
    act: async following => endingOf(await run('recover', { apply: true }, following), t('undo.done')),
  })
  return h(Fragment, null,
    status.other_dsh && caution(t('storage.otherDsh', { evidence: status.other_dsh })),
    status.off.length > 0 && caution(t('storage.off', { parts: status.lacks })),
    status.interrupted.length > 0
    && caution(row(h('p', null, t('storage.interrupted')), button(t('storage.recover'), recover))))
}

/** @param {{ overview: Gc.Overview }} props */
function Tabs({ overview }) {
  const { t } = words.use()
  const [[open, setOpen], id] = [useState(NAMES[0]), useId()]
  const broken = overview.broken.length + overview.unopenable.length + overview.lost_projects.length
  /** @param {import('react').KeyboardEvent} event */
  const onKeyDown = ({ key }) => {
    if (!ARROWS[key]) return
    const next = NAMES[(NAMES.indexOf(open) + ARROWS[key] + NAMES.length) % NAMES.length]
    setOpen(next)
    document.getElementById(id + next)?.focus()
  }
  const tabs = NAMES.map(tab =>
    h('button', {
      'key': tab,
      'id': id + tab,
      'role': 'tab',
      'aria-selected': tab === open,
      'tabIndex': tab === open ? 0 : -1,
      'onClick': () => setOpen(tab),
    }, t(`tab.${tab}`), tab === 'repair' && broken > 0 && aside(` ${broken}`)))
  return h(Fragment, null,
    h('div', { role: 'tablist', onKeyDown }, tabs),
    h('div', { 'role': 'tabpanel', 'aria-labelledby': id + open, 'className': 'gc-stack' },
      h(TABS[open], { overview })))
}
