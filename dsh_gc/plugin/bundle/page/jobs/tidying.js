// Tidying by the rules: what they would take, the dialog that asks, and the notice of an unseen run.
import { aside, caution, fold, list } from '../parts/controls.js'
import { PlanDialog } from '../parts/dialogs.js'
import { opener } from '../parts/glimpse.js'
import { standingRefusals } from '../parts/obstacles.js'
import { problems } from '../parts/outcomes.js'
import { post } from '../state/api.js'
import { Fragment, h } from '../state/react.js'
import { tell, words } from '../state/store.js'

/** @param {{ draft?: Gc.Draft }} props With a draft, it saves that too. */
export function TidyDialog({ draft }) {
  const { t, span, sentences } = words.use()
  return h(PlanDialog, {
    title: t(draft ? 'tidy.save.title' : 'tidy.now'),
    job: 'tidy',
    request: draft ? { policy: draft } : {},
    view: plan => h(Fragment, null, draft && h('p', null, t('tidy.save.intro')), h(Tidying, { plan })),
    summary: ({ frees: bytes, keep_seconds: seconds, standing }) =>
      bytes > 0 && standing.length === 0 && t('delete.toTrash', { bytes, span: span(seconds) }),
    confirm: { label: t(draft ? 'tidy.save' : 'tidy.now'), look: 'primary' },
    done(receipt) {
      const taken = { deleted: receipt.deleted.length, shrunk: receipt.shrunk.length }
      return sentences(t(draft ? 'tidy.saved' : 'tidy.done'), outcome({ ...receipt, ...taken }))
    },
  })
}

/** @param {{ plan: Gc.TidyPlan }} props */
export function Tidying({ plan }) {
  const { t, size, day } = words.use()
  const { conversations, garbage, undone } = plan
  /** @param {'delete' | 'shrink'} action */
  const taken = (action) => {
    const some = conversations.filter(one => one.action === action)
    const rows = list(some, one =>
      [opener(one), aside([t(`rule.${one.rule}.why`), day(one.last_activity), size(one.frees)].join(' · '))])
    return fold(t(`tidy.${action}${plan.is_held ? '.waits' : ''}`, { n: some.length }), rows, true)
  }
  return h(Fragment, null,
    standingRefusals(plan.standing),
    undone.length > 0 && caution(problems(undone)),
    plan.size && h('p', null, t('tidy.size', { ...plan.size })),
    list(plan.size?.in_the_way ?? [], ({ why, conversations: n, bytes }) =>
      [t(`guard.${why}`), aside(`${t('list.count', { n })} · ${size(bytes)}`)]),
    plan.needs_yes && !plan.is_held && caution(t('tidy.many')),
    taken('delete'),
    taken('shrink'),
    plan.export_to && h('p', null, t('tidy.exports', { folder: plan.export_to })),
    garbage.files > 0 && h('p', null, t('tidy.garbage', garbage)),
    conversations.length + garbage.files === 0 && h('p', null, t('tidy.nothing')))
}

/** @param {Gc.Tidied} done */
export function outcome({ deleted, shrunk, trashed, freed }) {
  const { t, sentences } = words.get()
  return sentences(
    deleted > 0 && t('tidy.deleted', { n: deleted }),
    shrunk > 0 && t('tidy.shrunk', { n: shrunk }),
    trashed > 0 && t('sweep.trashed', { bytes: trashed }),
    freed > 0 && t('freed', { bytes: freed }))
}

/** Tells, once, what was deleted or shrunk while nobody looked. */
export async function askForNews() {
  /** @type {{ news?: Gc.News }} */
  const { news } = await post('news', {})
  if (!news) return
  const { t, sentences } = words.get()
  const text = sentences(t('tidy.news'), outcome({ ...news, trashed: 0, freed: 0 }))
  tell({ text, run: news.undo[0], earlier: news.undo.slice(1), stays: true })
}
