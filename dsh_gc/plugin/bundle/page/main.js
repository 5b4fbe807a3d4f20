// Puts the plugin's views in DSH's page.
import { wording } from '../words/wording.js'
import { askForNews } from './jobs/tidying.js'
import { MenuRows } from './menu.js'
import { leaveClosedSessions } from './navigation.js'
import { Notices } from './notices.js'
import { post } from './state/api.js'
import { adopt, Fragment, h } from './state/react.js'
import { dialogs, isStorageOpen, ways, words } from './state/store.js'
import { Storage } from './storage/storage.js'
import { waysOn } from './ways.js'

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
  ctx.effect(followNews)
  ctx.inject(['remote', 'sessions', 'uiWorkspace'], (inner) => {
    leaveClosedSessions(inner)
    ways.set(waysOn(id => inner.uiWorkspace.openSession(id)))
  })

  /** @type {(name: string, options: object, component: (props: any) => unknown) => void} */
  const add = (name, options, component) =>
    ctx.slots.inject(name, () => ctx.slots.register({ name, id: 'dsh-gc', ...options }, component))
  add('sidebar.workspaces.session.menu.item', { order: 410 }, MenuRows)
  add('shell.overlay', {}, Overlay)
  add('settings.section', { order: 90, label: () => wording(languageOf(ctx)).t('storage') }, Storage)
}

/** A tab counts as opened when it loads, and whenever the user comes back to it. */
function followNews() {
  const ask = () => void (document.hidden || askForNews().catch(() => {}))
  ask()
  addEventListener('focus', ask)
  return () => removeEventListener('focus', ask)
}

/** Settings keeps the keyboard to itself, so there the Storage page shows the notices. */
function Overlay() {
  return h(Fragment, null, dialogs.use(), !isStorageOpen.use() && h(Notices, { isFloating: true }))
}

/** @param {Dsh.PageContext} ctx */
const languageOf = ctx => ctx.locale.getLocale().active

/**
 * The host half words the model's question, in the language of the tab that was last in use.
 * @param {Dsh.PageContext} ctx
 */
function followLanguage(ctx) {
  let language = ''
  const report = () => void post('page', { language }).catch(() => {})
  const follow = () => {
    if (language === languageOf(ctx)) return
    language = languageOf(ctx)
    words.set(wording(language))
    report()
  }
  follow()
  const unsubscribe = ctx.locale.subscribe(follow)
  addEventListener('focus', report)
  return () => {
    unsubscribe()
    removeEventListener('focus', report)
  }
}
