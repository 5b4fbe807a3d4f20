// Conversations that cannot go on where they are, or as they are: moving them, and recovering a log.
import { aside, caution, FilePicker, FolderField, list, name, row } from '../parts/controls.js'
import { PlanDialog, showWithFile } from '../parts/dialogs.js'
import { skipped, wayOn } from '../parts/outcomes.js'
import { discard } from '../state/api.js'
import { Fragment, h, useEffect, useState } from '../state/react.js'
import { closeDialog, words } from '../state/store.js'

/** @param {{ project: Gc.LostProject }} props */
export function MoveDialog({ project }) {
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
    meanwhile: list(project.conversations, one => [name(title(one))]),
    size: 'small',
    options: h(FolderField, { label: t('import.folder', { ...project }), value: to, onChange: setTo }),
    summary: plan => t('move.summary', { n: plan.conversations.length, folder: plan.to }),
    confirm: { label: t('move'), look: 'primary' },
    done: () => t('move.done', { folder: to }),
  })
}

/** @param {{ id: string, file?: string }} props */
export function RecoverDialog({ id, file }) {
  const { t, title } = words.use()
  useEffect(() => () => void (file && discard(file)), [file])
  /** @param {File} backup */
  const fromBackup = (backup) => {
    closeDialog()
    showWithFile(t('recover'), backup, RecoverDialog, { id })
  }
  /** @param {Gc.RecoveryPlan} plan */
  const view = plan => h(Fragment, null,
    plan.remedies.map(one => h(Fragment, { key: one.id },
      h('h3', null, name(title(one))),
      h('p', null, t(one.is_copy ? 'recover.copy' : 'recover.beginning', { ...one })),
      one.may_lack_more && caution(t('recover.unsure')))),
    skipped(plan.skipped),
    plan.is_empty && plan.skipped.length === 0 && h('p', null, t('recover.needless')),
    row(aside(''),
      h(FilePicker, { label: t('recover.from'), onPick: fromBackup }),
      plan.is_empty && wayOn('delete', id)))
  return h(PlanDialog, {
    title: t('recover'),
    job: 'remedy',
    request: { ids: [id], upload: file },
    view,
    size: 'small',
    confirm: { label: t('recover'), look: 'primary' },
    done: (_, { remedies }) => t(remedies[0].is_copy ? 'recover.done' : 'recover.doneInPart'),
  })
}
