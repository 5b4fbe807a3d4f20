// The Storage page: its heading, what is in the way, and its tabs.
import { importSessions } from '../jobs/archives.js'
import { putBack } from '../jobs/undoing.js'
import { Notices } from '../notices.js'
import { aside, button, caution, Dialog, FilePicker, fold, row } from '../parts/controls.js'
import { Waiting } from '../parts/obstacles.js'
import { warnings } from '../parts/outcomes.js'
import { noteChange } from '../state/api.js'
import { Fragment, h, useEffect, useId } from '../state/react.js'
import { closeDialog, isStorageOpen, storageTab, words } from '../state/store.js'
import { useHomeVersion, useJob } from '../state/work.js'
import { Changes } from './changes.js'
import { Repair, troublesIn } from './repair.js'
import { Sessions } from './sessions.js'
import { Space } from './space.js'
import { Tidy } from './tidy.js'
import { Trash } from './trash.js'

const TABS = { space: Space, sessions: Sessions, tidy: Tidy, trash: Trash, changes: Changes, repair: Repair }
const NAMES = Object.keys(TABS)
/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 }

/** @param {{ isInDialog?: boolean }} props */
export function Storage({ isInDialog }) {
  const { t } = words.use()
  const version = useHomeVersion()
  const status = useJob('status', version === null ? null : {}, version)
  const work = useJob('overview', version === null ? null : {}, version)
  /** @type {Gc.Overview | undefined} */
  const overview = work.value
  useEffect(() => {
    isStorageOpen.set(true)
    return () => {
      isStorageOpen.set(false)
      storageTab.set(NAMES[0])
    }
  }, [])
  return h('div', { className: 'gc gc-storage gc-stack' },
    !isInDialog && row(
      h('h2', null, t('storage')),
      button(t('storage.refresh'), noteChange),
      h(FilePicker, { label: t('import.open'), accept: '.zip', onPick: importSessions })),
    h('div', { className: 'gc-standing' },
      work.isBusy || !overview
        ? h(Waiting, { work })
        : h('span', { title: overview.home }, aside(t('storage.total', { ...overview })))),
    status.value && h(Standing, { status: status.value }),
    overview && h(Tabs, { overview, version }),
    overview && warnings(overview.warnings),
    status.value && h(About, { status: status.value }),
    h(Notices))
}

/** For whoever is sent here from a session's menu. A plugin cannot open DSH's Settings. */
export function StorageDialog() {
  const { t } = words.use()
  const footer = button(t('close'), closeDialog)
  return h(Dialog, { title: t('storage'), size: 'large', onEscape: closeDialog, footer },
    h(Storage, { isInDialog: true }))
}

/** @param {{ status: Gc.Status }} props */
function Standing({ status }) {
  const { t, message } = words.use()
  return h(Fragment, null,
    status.other_dsh && caution(row(
      h('p', null, t('storage.otherDsh', { evidence: message(status.other_dsh) })),
      button(t('retry'), noteChange))),
    status.off.length > 0 && caution(t('storage.off', { jobs: status.off.map(job => t(`job.${job}`)) })),
    status.interrupted.length > 0
    && caution(row(h('p', null, t('storage.interrupted')), button(t('storage.recover'), putBack))))
}

/** @param {{ status: Gc.Status }} props */
function About({ status: { version, program, folder } }) {
  const { t } = words.use()
  return fold(t('storage.about', { version }), h('div', { className: 'gc-about' },
    h('p', null, t('storage.program')), h('pre', null, program),
    h('p', null, t('storage.outlives')), h('pre', null, folder)))
}

/** @param {{ overview: Gc.Overview, version: string | null }} props */
function Tabs({ overview, version }) {
  const { t } = words.use()
  const [open, id] = [storageTab.use(), useId()]
  /** @type {Record<string, number | string | false>} */
  const badges = { repair: troublesIn(overview), tidy: overview.schedule.is_held_up && '!' }
  /** @param {import('react').KeyboardEvent} event */
  const onKeyDown = ({ key }) => {
    if (!ARROWS[key]) return
    const next = NAMES[(NAMES.indexOf(open) + ARROWS[key] + NAMES.length) % NAMES.length]
    storageTab.set(next)
    document.getElementById(id + next)?.focus()
  }
  const tabs = NAMES.map(tab =>
    h('button', {
      'key': tab,
      'id': id + tab,
      'role': 'tab',
      'aria-selected': tab === open,
      'tabIndex': tab === open ? 0 : -1,
      'onClick': () => storageTab.set(tab),
    }, t(`tab.${tab}`), Boolean(badges[tab]) && h('span', { className: 'gc-badge' }, badges[tab])))
  return h(Fragment, null,
    h('div', { role: 'tablist', onKeyDown }, tabs),
    h('div', { 'role': 'tabpanel', 'aria-labelledby': id + open, 'className': 'gc-stack' },
      h(TABS[/** @type {keyof typeof TABS} */ (open)], { overview, version })))
}
