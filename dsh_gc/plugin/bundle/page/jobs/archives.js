// Export and import.
import { aside, caution, FolderField, list, name, row, tick } from '../parts/controls.js'
import { ActionDialog, PlanDialog, showWithFile } from '../parts/dialogs.js'
import { problems, skipped, wayOn } from '../parts/outcomes.js'
import { discard, download, run } from '../state/api.js'
import { Fragment, h, useEffect, useState } from '../state/react.js'
import { show, words } from '../state/store.js'

/** @param {string[]} ids */
export function exportSessions(ids) {
  const { t } = words.get()
  show(ActionDialog, {
    title: t('export'),
    async act(following, more) {
      /** @type {Gc.Export} */
      const done = await run('export', { ids, ...more }, following)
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
export const importSessions = file => showWithFile(words.get().t('import'), file, ImportDialog, {})

/** @param {{ file?: string }} props */
function ImportDialog({ file: id = '' }) {
  const { t, title, message } = words.use()
  useEffect(() => () => discard(id), [id])
  const [unticked, setUnticked] = useState(/** @type {string[]} */ ([]))
  const [folders, setFolders] = useState(/** @type {Record<string, string>} */ ({}))
  const [withTasks, setWithTasks] = useState(false)
  // These outlast a preview that fails, so that a folder which was mistyped can be corrected.
  const [{ projects, tasks }, setAsked] = useState(
    /** @type {Pick<Gc.ImportPlan, 'projects' | 'tasks'>} */ ({ projects: [], tasks: [] }))
  /** @param {Gc.ImportPlan} plan */
  const onPlan = (plan) => {
    setAsked(plan)
    const guesses = plan.projects.filter(({ origin, likely }) => likely && !(origin in folders))
    if (guesses.length === 0) return
    setFolders({ ...folders, ...Object.fromEntries(guesses.map(one => [one.origin, `${one.likely}`])) })
  }
  /** @param {Gc.ImportPlan} plan */
  const view = plan => h(Fragment, null,
    plan.is_empty && h('p', null, t('import.nothing')),
    list(plan.offered, one => [
      tick(name(title(one)), !unticked.includes(one.id), isOn =>
        setUnticked(isOn ? unticked.filter(other => other !== one.id) : [...unticked, one.id])),
      aside(one.reason ? message(one.reason) : fate(plan.conversations.find(added => added.id === one.id))),
    ]))
  const options = projects.length + tasks.length > 0 && h(Fragment, null,
    projects.map(({ origin, folder, is_here: isHere }) => h(Fragment, { key: origin },
      h(FolderField, {
        label: t('import.folder', { folder: origin }),
        value: folders[origin] ?? '',
        onChange: value => setFolders(now => ({ ...now, [origin]: value })),
      }),
      !isHere && folder !== origin && aside(t('import.noFolder')))),
    tasks.length > 0 && tick(t('import.tasks', { tasks }), withTasks, setWithTasks))
  const except = unticked.length > 0 ? { except_ids: unticked } : {}
  return h(PlanDialog, {
    title: t('import'),
    job: 'import',
    request: { upload: id, folders, with_tasks: withTasks, ...except },
    view,
    onPlan,
    options,
    summary: plan => t('import.adds', { n: plan.conversations.length, bytes: plan.bytes }),
    confirm: { label: t('import'), look: 'primary' },
    done: ({ conversations }) => t('import.done', { n: conversations.length }),
    result: (/** @type {Gc.Arrivals} */ { conversations, tasks_left_out: left }) => h(Fragment, null,
      conversations.some(one => one.stranded)
      && caution(row(h('p', null, t('import.stranded')), wayOn('repair'))),
      list(conversations, one => [name(title(one)), aside(fate(one))]),
      left.length > 0 && h('p', null, t('import.tasksLeft', { tasks: left }))),
  })
}

/**
 * Where it is afterwards.
 * @param {Gc.Arrivals['conversations'][number] | undefined} one
 */
function fate(one) {
  const { t } = words.get()
  if (!one) return ''
  if (one.continued) return t('import.continued')
  if (!one.project) return t('import.noProject')
  const key = one.stranded ? 'import.absent' : one.archived ? 'import.archived' : 'import.in'
  return t(key, { folder: one.project })
}
