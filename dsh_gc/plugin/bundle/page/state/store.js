// What the menu, the overlay and the Storage page share. DSH mounts each apart from the others.
import { wording } from '../../words/wording.js'
import { h, useSyncExternalStore } from './react.js'

/** @import { ReactElement } from 'react' */

/**
 * @template T
 * @param {T} value
 */
function shared(value) {
  const listeners = new Set()
  /** @param {() => void} listener */
  const subscribe = (listener) => {
    listeners.add(listener)
    return () => listeners.delete(listener)
  }
  return {
    get: () => value,
    use: () => useSyncExternalStore(subscribe, () => value),
    /** @param {T} next */
    set(next) {
      value = next
      for (const listener of listeners) listener()
    },
  }
}

export const words = shared(wording('en'))
/** The last is on top. Each that is below it goes on once that one has done its work. */
export const dialogs = shared(/** @type {ReactElement[]} */ ([]))
export const notices = shared(/** @type {(Gc.Notice & { key: number })[]} */ ([]))
export const isStorageOpen = shared(false)
export const storageTab = shared('space')
/** Counts this tab's changes to the home. */
export const changes = shared(0)
/** What each button that leads on from an obstacle does. `ways.js` fills it. */
export const ways = shared(/** @type {Record<string, (subject: string) => void>} */ ({}))

let made = 0

/**
 * Opens a dialog, over any other.
 * @template {object} P
 * @param {(props: P) => ReactElement} component
 * @param {P} props
 */
export const show = (component, props) =>
  dialogs.set([...dialogs.get(), h(component, { ...props, key: ++made })])

export const closeDialog = () => dialogs.set(dialogs.get().slice(0, -1))

/** @param {Gc.Notice} notice */
export const tell = notice => notices.set([...notices.get(), { ...notice, key: ++made }])

/** @param {(notice: Gc.Notice) => boolean} isOver */
export const dismiss = isOver => notices.set(notices.get().filter(one => !isOver(one)))
