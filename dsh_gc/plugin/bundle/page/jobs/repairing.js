// Pictures and files that are lost or corrupt: finding them, repair, and revival.
import { aside, button, FilePicker, list, name, row } from '../parts/controls.js'
import { ActionDialog, PlanDialog } from '../parts/dialogs.js'
import { failures, problems, skipped } from '../parts/outcomes.js'
import { discard, noteChange, run, upload } from '../state/api.js'
import { Fragment, h } from '../state/react.js'
import { closeDialog, show, words } from '../state/store.js'

export function checkEveryByte() {
  const { t } = words.get()
  show(ActionDialog, {
    title: t('repair.check'),
    async act(following) {
      /** @type {Gc.Check} */
      const { broken, unopenable } = await run('check', {}, following).finally(noteChange)
      const n = broken.length + unopenable.length
      return { text: t(n ? 'repair.found' : 'repair.sound', { n }) }
    },
  })
}

/**
 * @param {boolean} readsData
 * @param {File} [file] A backup, an export, or the lost file itself.
 */
export function repair(readsData, file) {
  const { t } = words.get()
  show(ActionDialog, {
    title: t('repair'),
    async act(following) {
      const id = file && await upload(file, following.signal)
      try {
        /** @type {Gc.Check} */
        const done = await run('repair', { read_data: readsData, upload: id, apply: true }, following)
        const text = done.repaired || !done.broken.length ? t('repair.done', { n: done.repaired }) : ''
        const isPoor = done.failures.length > 0 || (!done.repaired && done.broken.length > 0)
        return { text, remarks: isPoor && unrepaired(done, readsData, file) }
      } finally {
        if (id) discard(id)
      }
    },
  })
}

/**
 * @param {Gc.Check} done
 * @param {boolean} readsData
 * @param {File} [file]
 */
function unrepaired({ broken, failures: failed, warnings: doubts }, readsData, file) {
  const { t, title } = words.get()
  const lost = broken.flatMap(one => one.faults.filter(({ repairable }) => !repairable))
  /** @param {() => void} next */
  const instead = (next) => {
    closeDialog()
    next()
  }
  return h(Fragment, null,
    lost.length > 0 && h('p', null, t(file ? 'repair.notInFile' : 'repair.noCopy', { file: file?.name })),
    list([...new Set(lost.map(title))], text => [name(text)]),
    failures(failed),
    problems(doubts.map(one => ({ ...one, path: one.path || file?.name }))),
    row(aside(''),
      h(FilePicker, { label: t('repair.from'), onPick: other => instead(() => repair(readsData, other)) }),
      broken.some(one => one.is_stuck)
      && button(t('revive.open'), () => instead(() => show(ReviveDialog, { readsData })))))
}

/** @param {{ readsData: boolean }} props */
export function ReviveDialog({ readsData }) {
  const { t, title } = words.use()
  /** @param {Gc.RevivalPlan} plan */
  const view = plan => h(Fragment, null,
    plan.repairs > 0 && h('p', null, t('revive.repairs', { n: plan.repairs })),
    h('p', null, t(plan.revived.length ? 'revive.intro' : 'revive.nothing')),
    list(plan.revived, one => [name(title(one)), aside(t('goes.images', { n: one.images }))]),
    skipped(plan.skipped))
  return h(PlanDialog, {
    title: t('revive'),
    job: 'revive',
    request: { read_data: readsData },
    view,
    size: 'small',
    confirm: { label: t('revive'), look: 'primary' },
    done: () => t('revive.done'),
  })
}
