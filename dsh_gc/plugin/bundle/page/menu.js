// The rows in a session's menu.
import { DeleteDialog, planAhead } from './jobs/deleting.js'
import { ShrinkDialog } from './jobs/shrinking.js'
import { Fragment, h, useEffect, useState } from './state/react.js'
import { show, words } from './state/store.js'

const BIN = 'M2.5 4h11M6 4V2.5h4V4M4 4l.6 9.5h6.8L12 4M6.6 6.8v4M9.4 6.8v4'
const INWARDS = 'M2.5 2.5l4 4M6.5 3v3.5H3M13.5 13.5l-4-4M9.5 13V9.5H13'

/** @param {Dsh.MenuProps} props */
export function MenuRows({ sessionId, useMenuOpenState, useWorkspaces }) {
  const { t } = words.use()
  const [, setOpen] = useMenuOpenState()
  const selectors = { ids: [sessionId] }
  useEffect(() => planAhead(selectors), [sessionId])
  // The menu's own button hides with it, so it is the row that gets the focus back from a dialog.
  const [line] = useState(() => document.activeElement?.closest('[role=treeitem]'))
  const isArchived = useWorkspaces(state => state.archivedSessionIds.includes(sessionId))
  /** @type {(label: string, icon: string, open: () => void) => import('react').ReactNode} */
  const item = (label, icon, open) => {
    const onClick = () => {
      setOpen(false)
      if (line instanceof HTMLElement) {
        if (!line.hasAttribute('tabindex')) line.tabIndex = -1
        line.focus()
      }
      open()
    }
    return h('button', { type: 'button', role: 'menuitem', className: 'gc-menu-item', onClick },
      h('svg', { 'viewBox': '0 0 16 16', 'aria-hidden': true }, h('path', { d: icon })),
      label)
  }
  return h(Fragment, null,
    item(t('shrink.open'), INWARDS, () => show(ShrinkDialog, { selectors })),
    item(t('menu.delete'), BIN, () => show(DeleteDialog, { selectors })),
    isArchived
    && item(t('menu.deleteArchived'), BIN, () => show(DeleteDialog, { selectors: { archived: true } })))
}
