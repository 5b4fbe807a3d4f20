// What the menu, the overlay and the Storage page share. DSH mounts each apart from the others.
import { wording } from '../words/wording.js'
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
export const dialog = shared(/** @type {ReactElement | null} */ (null))
/** With `run`, it offers to undo that. */
export const notice = shared(/** @type {{ text: string, run?: string } | null} */ (null))
export const isStorageOpen = shared(false)
/** Counts this tab's changes to the home. */
export const changes = shared(0)

let opened = 0

/**
 * Opens a dialog, in place of any other.
 * @template {object} P
 * @param {(props: P) => ReactElement} component
 * @param {P} props
 */
export const show = (component, props) => dialog.set(h(component, { ...props, key: ++opened }))

export const closeDialog = () => dialog.set(null)
