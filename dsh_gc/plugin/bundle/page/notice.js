// The notice that follows an action, and offers to undo it.
import { button } from './controls.js'
import { h, useEffect, useRef } from './react.js'
import { notice, words } from './store.js'
import { undo } from './trash.js'

const SHOWN_MS = 20_000

/** @param {{ isFloating?: boolean }} props */
export function Notice({ isFloating }) {
  const { t } = words.use()
  const shown = notice.use()
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null))
  const dismiss = () => notice.set(null)
  useEffect(() => {
    if (!shown) return
    if (shown.run) ref.current?.focus() // what had the focus may be gone, and Tab now finds "Undo"
    const timer = setInterval(() => ref.current?.matches(':hover, :has(:focus)') || dismiss(), SHOWN_MS)
    return () => clearInterval(timer)
  }, [shown])
  if (!shown) return null
  const { text, run } = shown
  const attributes = { 'className': 'gc gc-notice', 'role': 'status', 'data-floating': isFloating }
  return h('div', { ...attributes, ref, tabIndex: -1 },
    h('span', null, text),
    run && button(t('undo'), () => undo(run), { look: 'quiet' }),
    button('✕', dismiss, { 'look': 'quiet', 'aria-label': t('close') }))
}
