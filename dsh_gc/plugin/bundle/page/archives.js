// Export and import.
import { discard, download, run, upload } from './api.js'
import { aside, caution, list, name } from './controls.js'
import { ActionDialog, PlanDialog } from './dialogs.js'
import { problems, skipped } from './outcomes.js'
import { Fragment, h, useEffect } from './react.js'
import { show, words } from './store.js'

/** @param {string[]} ids */
export function exportSessions(ids) {
  const { t } = words.get()
  show(ActionDialog, {
    title: t('export'),
    async act(following) {
      /** @type {Gc.Export} */
      const done = await run('export', { ids }, following)
      const today = new Date().toLocaleDateString('sv') // the year first
      if (done.bytes) download(done.download, `dsh-sessions-${today}.zip`)
      const hasRemarks = done.skipped.length + done.warnings.length > 0
      return {
        text: t('export.done', { n: done.conversations, bytes: done.bytes }),
        remarks: hasRemarks && h(Fragment, null, skipped(done.skipped), problems(done.warnings)),
      }
    },
  })
}

/** @param {File} file */
export function importSessions(file) {
  show(ActionDialog, {
    title: words.get().t('import'),
    act: async ({ signal }) => void show(ImportDialog, { id: await upload(file, signal) }),
  })
}

/** @param {{ id: string }} props */
function ImportDialog({ id }) {
  const { t, title } = words.use()
  useEffect(() => () => discard(id), [id])
  /** @param {Gc.ImportPlan} plan */
  const view = plan => h(Fragment, null,
    plan.is_empty && h('p', null, t('import.nothing')),
    list(plan.conversations, one => [name(title(one)), one.scheduled && aside(t('scheduled'))]),
    plan.conversations.some(one => one.scheduled) && caution(t('import.scheduled')),
    skipped(plan.skipped))
  return h(PlanDialog, {
    title: t('import'),
    job: 'import',
    request: { upload: id },
    view,
    summary: plan => t('import.adds', { n: plan.conversations.length, bytes: plan.bytes }),
    confirm: { label: t('import'), look: 'primary' },
    done: () => t('import.done'),
  })
}
