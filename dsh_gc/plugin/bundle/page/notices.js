// The notices that follow actions, each of which offers to undo its own.
import { EmptyDialog } from './jobs/emptying.js'
import { undo } from './jobs/undoing.js'
import { button } from './parts/controls.js'
import { h, useEffect, useRef } from './state/react.js'
import { dialogs, dismiss, notices, show, words } from './state/store.js'

const SHOWN_MS = 20_000

/** @param {{ isFloating?: boolean }} props */
export function Notices({ isFloating }) {
  const shown = notices.use()
  return shown.length > 0 && h('div', { 'className': 'gc gc-notices', 'data-floating': isFloating },
    shown.map(notice => h(Notice, { key: notice.key, notice })))
}

/** @param {{ notice: Gc.Notice }} props */
function Notice({ notice }) {
  const { t } = words.use()
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null))
  const isWaiting = dialogs.use().length > 0
  const close = () => dismiss(one => one === notice)
  useEffect(() => {
    if (isWaiting || notice.stays) return
    const timer = setInterval(() => ref.current?.matches(':hover, :has(:focus)') || close(), SHOWN_MS)
    return () => clearInterval(timer)
  }, [isWaiting])
  useEffect(() => { // where what had the focus is gone, Tab now finds "Undo"
    if (notice.run && document.activeElement === document.body) ref.current?.focus()
  }, [])
  const { text, run, earlier = [], canFree } = notice
  const quiet = /** @type {const} */ ({ look: 'quiet' })
  return h('div', { className: 'gc-notice', role: 'status', ref, tabIndex: -1 },
    h('span', null, text),
    run && button(t('undo'), () => undo(run, ...earlier), quiet),
    run && canFree && button(t('freeNow'), () => show(EmptyDialog, { request: { run } }), quiet),
    button('✕', close, { ...quiet, 'aria-label': t('close') }))
}
