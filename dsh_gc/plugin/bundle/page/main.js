// Puts the plugin's views in DSH's page.
import { wording } from '../words/wording.js'
import { post } from './api.js'
import { leaveClosedSessions } from './leaving.js'
import { MenuRows } from './menu.js'
import { Notice } from './notice.js'
import { adopt, Fragment, h } from './react.js'
import { Storage } from './storage.js'
import { dialog, isStorageOpen, words } from './store.js'

/**
 * @param {Dsh.PageContext} ctx
 * @param {typeof import('react')} react
 */
export function mount(ctx, react) {
  adopt(react)
  ctx.effect(() => {
    const href = new URL('style.css', import.meta.url).href
    const link = Object.assign(document.createElement('link'), { rel: 'stylesheet', href })
    document.head.append(link)
    return () => link.remove()
  })
  ctx.effect(() => followLanguage(ctx))
  ctx.inject(['remote', 'sessions', 'uiWorkspace'], leaveClosedSessions)

  /** @type {(name: string, options: object, component: (props: any) => unknown) => void} */
  const add = (name, options, component) =>
    ctx.slots.inject(name, () => ctx.slots.register({ name, id: 'dsh-gc', ...options }, component))
  add('sidebar.workspaces.session.menu.item', { order: 410 }, MenuRows)
  add('shell.overlay', {}, Overlay)
  add('settings.section', { order: 90, label: () => wording(languageOf(ctx)).t('storage') }, Storage)
}

/** Settings keeps the keyboard to itself, so there the Storage page shows the notice. */
function Overlay() {
  return h(Fragment, null, dialog.use(), !isStorageOpen.use() && h(Notice, { isFloating: true }))
}

/** @param {Dsh.PageContext} ctx */
const languageOf = ctx => ctx.locale.getLocale().active

/**
 * The host half words the model's question, in the language of the tab that was last in use.
 * @param {Dsh.PageContext} ctx
 */
function followLanguage(ctx) {
  let language = ''
  const tell = () => void post('page', { language }).catch(() => {})
  const follow = () => {
    if (language === languageOf(ctx)) return
    language = languageOf(ctx)
    words.set(wording(language))
    tell()
  }
  follow()
  const unsubscribe = ctx.locale.subscribe(follow)
  addEventListener('focus', tell)
  return () => {
    unsubscribe()
    removeEventListener('focus', tell)
  }
}
