// A look into a conversation: its first and last messages, and its pictures.
import { Fragment, h } from '../state/react.js'
import { closeDialog, show, words } from '../state/store.js'
import { useJob } from '../state/work.js'
import { aside, button, Dialog, name } from './controls.js'
import { Failure } from './obstacles.js'
import { gallery, Progress } from './outcomes.js'

/**
 * Its title, as the button that shows it.
 * @param {Gc.Named} one
 */
export const opener = one =>
  h('button', { type: 'button', className: 'gc-opener', onClick: () => show(GlimpseDialog, { one }) },
    name(words.get().title(one)))

/** @param {{ one: Gc.Named }} props */
function GlimpseDialog({ one }) {
  const { t, title, time } = words.use()
  const work = useJob('glimpse', { id: one.id, run: one.run })
  /** @type {Gc.Glimpse | undefined} */
  const found = work.value
  /** @type {(said: Gc.Words, key: number) => import('react').ReactNode} */
  const message = ({ speaker, text, time: when }, key) =>
    h('div', { key, 'className': 'gc-message', 'data-speaker': speaker },
      aside([t(`said.${speaker}`), when && time(when)].filter(Boolean).join(' · ')),
      h('p', { dir: 'auto' }, text))
  const footer = button(t('close'), closeDialog)
  return h(Dialog, { title: name(title(one)), size: 'large', onEscape: closeDialog, footer },
    work.isBusy && h(Progress, { work }),
    work.error && h(Failure, { error: work.error, onRetry: work.again }),
    found && h(Fragment, null,
      found.project && aside(found.project),
      gallery(found),
      found.first.length === 0 && h('p', null, t('glimpse.nothing')),
      found.first.map(message),
      found.between > 0
      && h('p', { className: 'gc-between' }, aside(t('glimpse.between', { n: found.between }))),
      found.last.map(message)))
}
