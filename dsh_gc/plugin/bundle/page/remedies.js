// Conversations that cannot go on where they are, or as they are: moving them, and recovering a log.
import { discard, upload } from './api.js'
import { aside, button, caution, FilePicker, FolderField, list, name, row } from './controls.js'
import { ActionDialog, PlanDialog } from './dialogs.js'
import { skipped } from './outcomes.js'
import { Fragment, h, useEffect, useState } from './react.js'
import { show, words } from './store.js'

const AT_MOST = 5

/** @param {{ project: Gc.LostProject }} props */
export function LostProject({ project }) {
  const { t, title } = words.use()
  const more = project.conversations.length - AT_MOST
  return h('section', { className: 'gc-card gc-stack' },
    row(h('h3', null, name(project.folder)), button(t('move.open'), () => show(MoveDialog, { project }))),
    aside(t('move.lost', { n: project.conversations.length })),
    list(project.conversations.slice(0, AT_MOST), one => [name(title(one))]),
    more > 0 && aside(t('more', { n: more })))
}

/** @param {{ project: Gc.LostProject }} props */
function MoveDialog({ project }) {
  const { t, title } = words.use()
  const [to, setTo] = useState(project.likely ?? '')
  /** @param {Gc.MovePlan} plan */
  const view = plan => h(Fragment, null,
    list(plan.conversations, one => [name(title(one))]),
    skipped(plan.skipped))
  return h(PlanDialog, {
    title: t('move.title'),
    job: 'move',
    request: to ? { ids: project.conversations.map(({ id }) => id), to } : null,
    view,
    options: h(FolderField, { label: t('import.folder', { ...project }), value: to, onChange: setTo }),
    summary: plan => t('move.summary', { n: plan.conversations.length, folder: plan.to }),
    confirm: { label: t('move'), look: 'primary' },
    done: () => t('move.done', { folder: to }),
  })
}

/** @param {{ one: Gc.Faults['unopenable'][number] }} props */
export function Unopenable({ one }) {
  const { t, lineage, message } = words.use()
  const id = (one.has_remedy && one.session?.id) || ''
  /** @param {File} file */
  const recoverFrom = file => show(ActionDialog, {
    title: t('recover'),
    act: async ({ signal }) => void show(RecoverDialog, { id, file: await upload(file, signal) }),
  })
  return h('section', { className: 'gc-card gc-stack' },
    row(
      h('h3', null, name(one.session ? lineage(one.session) : one.path ?? '')),
      id && button(t('recover.open'), () => show(RecoverDialog, { id })),
      id && h(FilePicker, { label: t('recover.from'), onPick: recoverFrom })),
    aside(`${t('repair.unopenable')} ${message(one)}`))
}

/** @param {{ id: string, file?: string }} props */
function RecoverDialog({ id, file }) {
  const { t, title } = words.use()
  useEffect(() => () => void (file && discard(file)), [file])
  /** @param {Gc.RecoveryPlan} plan */
  const view = plan => h(Fragment, null,
    plan.remedies.map(one => h(Fragment, { key: one.id },
      h('h3', null, name(title(one))),
      h('p', null, t(one.is_copy ? 'recover.copy' : 'recover.beginning', { ...one })),
      one.may_lack_more && caution(t('recover.unsure')))),
    skipped(plan.skipped))
  return h(PlanDialog, {
    title: t('recover'),
    job: 'remedy',
    request: { ids: [id], upload: file },
    view,
    confirm: { label: t('recover'), look: 'primary' },
    done: () => t('recover.done'),
  })
}
