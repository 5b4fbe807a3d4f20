// Taking back what a run did, or bringing some of its sessions out of the trash.
import { ActionDialog, endingOf } from '../parts/dialogs.js'
import { run } from '../state/api.js'
import { show, words } from '../state/store.js'

/** @param {string[]} ids Of runs, the latest first. */
export const undo = (...ids) => takeBack('undo', ids.map(id => ({ run: id })), words.get().t('undo.done'))

/** @param {Gc.Named[]} heads Each with the run that has it. */
export function restore(heads) {
  const { t, named } = words.get()
  // The oldest run first, since a subagent that went by itself must be back before its parent.
  const runs = [...new Set(heads.map(one => `${one.run}`))].sort()
  const requests = runs.map(id => ({ run: id, ids: heads.filter(one => one.run === id).map(one => one.id) }))
  const names = named(heads.map(({ title }) => ({ title })))
  takeBack('trash.restore', requests, t('trash.restored', { names }))
}

/**
 * @param {string} heading
 * @param {object[]} requests
 * @param {string} text
 */
function takeBack(heading, requests, text) {
  const [left, failed] = [[...requests], /** @type {Gc.Message[]} */ ([])]
  show(ActionDialog, {
    title: words.get().t(heading),
    async act(following) {
      for (;;) { // "Try again" goes on with those that are left
        /** @type {Gc.Receipt} */
        const receipt = await run('undo', { ...left[0], apply: true }, following)
        left.shift()
        failed.push(...receipt.failures)
        const ending = endingOf({ ...receipt, failures: failed }, text)
        if (left.length === 0) return ending
      }
    },
  })
}

export const putBack = () => show(ActionDialog, {
  title: words.get().t('storage.recover'),
  act: async following =>
    endingOf(await run('recover', { apply: true }, following), words.get().t('undo.done')),
})
