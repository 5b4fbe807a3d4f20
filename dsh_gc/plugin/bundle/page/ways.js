// What the buttons do that lead on from an obstacle. `messages.toml` says which message has which.
import { DeleteDialog } from './jobs/deleting.js'
import { EmptyDialog } from './jobs/emptying.js'
import { RecoverDialog } from './jobs/remedies.js'
import { dialogs, isStorageOpen, show, storageTab } from './state/store.js'
import { StorageDialog } from './storage/storage.js'

/** @param {string} tab */
function turnTo(tab) {
  dialogs.set(dialogs.get().filter(one => one.type === StorageDialog))
  storageTab.set(tab)
  if (!isStorageOpen.get()) show(StorageDialog, {})
}

/**
 * @param {(id: string) => void} openSession
 * @returns {Record<string, (subject: string) => void>}
 */
export const waysOn = openSession => ({
  changes: () => turnTo('changes'),
  delete: id => show(DeleteDialog, { selectors: { ids: [id] } }),
  free: () => show(EmptyDialog, { request: {} }),
  open(id) {
    dialogs.set([])
    openSession(id)
  },
  recover: id => show(RecoverDialog, { id }),
  reload: () => location.reload(),
  repair: () => turnTo('repair'),
  trash: () => turnTo('trash'),
})
