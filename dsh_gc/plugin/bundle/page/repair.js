// Broken conversations: finding them, repair, and revival.
import { discard, run, upload } from './api.js'
import { aside, button, FilePicker, list, name, row } from './controls.js'
import { ActionDialog, PlanDialog } from './dialogs.js'
import { failures, skipped, Waiting } from './outcomes.js'
import { Fragment, h, useState } from './react.js'
import { LostProject, Unopenable } from './remedies.js'
import { changes, show, words } from './store.js'
import { useJob } from './work.js'

/** @param {{ overview: Gc.Overview }} props */
export function Repair({ overview }) {
  const { t, title } = words.use()
  const [readsData, setReadsData] = useState(false)
  const check = useJob('check', readsData ? {} : null, changes.use())
  /** @type {Gc.Faults} */
  const { broken, unopenable, lost_projects: lost } = check.value ?? overview
  const checkAll = () => (readsData ? check.again() : setReadsData(true))
  return h(Fragment, null,
    row(
      aside(t(broken.length ? 'repair.intro' : check.value ? 'repair.sound' : 'repair.none')),
      button(t('repair.check'), checkAll, { disabled: check.isBusy })),
    h(Waiting, { work: check }),
    unopenable.map(one => h(Unopenable, { key: one.path, one })),
    lost.map(project => h(LostProject, { key: project.folder, project })),
    broken.length > 0 && row(
      h('h3', null, t('list.count', { n: broken.length })),
      button(t('repair'), () => repair(readsData), { look: 'primary' }),
      h(FilePicker, { label: t('repair.from'), onPick: file => repair(readsData, file) }),
      button(t('revive.open'), () => show(ReviveDialog, { readsData }))),
    broken.map((one, key) =>
      h('section', { key, className: 'gc-card gc-stack' },
        h('h3', null, name(title(one))),
        list(one.faults, ({ name: file, fault, repairable }) =>
          [name(file), aside(t(`fault.${fault}`) + (repairable ? ` · ${t('repair.repairable')}` : ''))]))))
}

/**
 * @param {boolean} readsData
 * @param {File} [file] A backup, an export, or the lost file itself.
 */
function repair(readsData, file) {
  const { t } = words.get()
  show(ActionDialog, {
    title: t('repair'),
    async act(following) {
      const id = file && await upload(file, following.signal)
      try {
        /** @type {Gc.Check} */
        const done = await run('repair', { read_data: readsData, upload: id, apply: true }, following)
        return { text: t('repair.done', { n: done.repaired }), remarks: failures(done.failures) }
      } finally {
        if (id) discard(id)
      }
    },
  })
}

/** @param {{ readsData: boolean }} props */
function ReviveDialog({ readsData }) {
  const { t, title } = words.use()
  /** @param {Gc.RevivalPlan} plan */
  const view = plan => h(Fragment, null,
    plan.repairs > 0 && h('p', null, t('revive.repairs', { n: plan.repairs })),
    h('p', null, t(plan.revived.length ? 'revive.intro' : 'revive.nothing')),
    list(plan.revived, one => [name(title(one)), aside(t('kind.image', { n: one.images }))]),
    skipped(plan.skipped))
  return h(PlanDialog, {
    title: t('revive'),
    job: 'revive',
    request: { read_data: readsData },
    view,
    confirm: { label: t('revive'), look: 'primary' },
    done: () => t('revive.done'),
  })
}
