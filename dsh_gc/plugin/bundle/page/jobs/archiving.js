// Archiving and unarchiving several sessions at once.
import { aside, button, list, name, row } from '../parts/controls.js'
import { ActionDialog } from '../parts/dialogs.js'
import { noteChange, post } from '../state/api.js'
import { Fragment, h } from '../state/react.js'
import { closeDialog, show, words } from '../state/store.js'

/**
 * @param {Gc.Conversation[]} some
 * @param {boolean} archived
 * @param {boolean} [stop] Their turns and tasks, without which DSH archives none that has any.
 */
export function setArchived(some, archived, stop = false) {
  const { t, title, named } = words.get()
  show(ActionDialog, {
    title: t(archived ? 'archive' : 'unarchive'),
    async act() {
      /** @type {Gc.Archiving} */
      const { done, left } = await post('archive', { ids: some.map(({ id }) => id), archived, stop })
        .finally(noteChange)
      const [changed, byId] = [new Set(done), new Map(some.map(one => [one.id, one]))]
      const heads = some.filter(({ id }) => changed.has(id))
      const unpinned = heads.filter(one => archived && one.pinned)
      const active = left.filter(one => one.activity.length > 0).flatMap(({ id }) => byId.get(id) ?? [])
      const stopThem = () => {
        closeDialog()
        setArchived(active, archived, true)
      }
      /** @param {Gc.Archiving['left'][number]} one */
      const why = ({ activity, text }) => {
        if (activity.length === 0) return t('error.dsh_failed', { text })
        return t(activity.includes('schedule') ? 'archive.hasTasks' : 'archive.isRunning')
      }
      const text = [
        heads.length > 0 && t(archived ? 'archive.done' : 'unarchive.done', { names: named(heads) }),
        unpinned.length > 0 && t('archive.unpinned', { names: named(unpinned) }),
      ]
      const remarks = left.length > 0 && h(Fragment, null,
        h('h3', null, t('skipped', { n: left.length })),
        list(left, one => [name(title(byId.get(one.id) ?? {})), aside(why(one))]),
        active.length > 0 && row(aside(t('archive.stopping')), button(t('archive.stop'), stopThem)))
      return { text: text.filter(Boolean).join(' '), remarks }
    },
  })
}
