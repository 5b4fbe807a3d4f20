// The model's two tools. dsh-gc keeps the caller's own conversation out of a plan, and shortens digests.
import { wording } from '../words/wording.js'
import { Failure } from './failure.js'

/** @import { Jobs } from './jobs.js' */

const LISTED = 200
const REFUSED = 'refused: nothing was deleted. The user can resolve that in Settings, Storage'

const text = (/** @type {string} */ description) => ({ type: 'string', description })
const flag = (/** @type {string} */ description) => ({ type: 'boolean', description })
const ids = (/** @type {string} */ description) => ({ type: 'array', items: { type: 'string' }, description })

export const SELECTORS = {
  ids: ids('Session ids, as storage_report or a dry run gives them.'),
  archived: flag('Only archived sessions.'),
  older_than: text('Last active longer ago than this, such as 30d or 2w.'),
  larger_than: text('Frees more than this, such as 100MB.'),
  before: text('Last active before this day, such as 2026-03-31.'),
  after: text('Last active on this day or later.'),
  project: text('The project folder\'s name, or its whole path.'),
  title: text('The title has this text.'),
  containing: text('What was said, or an attached text file, has this text, in any letter case.'),
  match_case: flag('With containing: only in this letter case.'),
  empty: flag('Only sessions in which nothing was said.'),
  unused_forks: flag('Only forks and side chats in which nothing was said.'),
  orphaned_subagents: flag('Only subagents whose parent is gone.'),
  free: text('Only the oldest, until this much is freed, such as 2GB.'),
  except_ids: ids('Session ids to leave out.'),
}

/**
 * @param {Dsh.Context} ctx
 * @param {Jobs} jobs
 * @param {{ language: string }} user
 */
export function addTools(ctx, jobs, user) {
  /** @type {(name: string, description: string, properties: object, execute: Dsh.Execute) => void} */
  const add = (name, description, properties, execute) =>
    ctx.tools.register({
      name,
      description,
      parameters: { type: 'object', properties, additionalProperties: false },
      output: { schema: { type: 'string' }, render: (_, said) => [{ type: 'text', text: said }] },
      execute: (input, call) => execute(input, call).then(JSON.stringify, reworded),
    })

  add(
    'storage_report',
    'Report where the space in DSH\'s own data folder is, what would free most, and the largest '
    + 'sessions. Sizes are in bytes. It changes nothing.',
    {},
    (_, { agent, signal }) => jobs.run('report', {}, { signal, caller: agent.id }),
  )

  add(
    'delete_sessions',
    'Move other sessions, with their subagents and their own attachments, to a trash from which '
    + 'the user can restore them. A session must fit every selector given; leave out the rest. '
    + 'The user is shown the plan and must agree. This conversation is never taken, '
    + 'and a pinned or scheduled one only by its id.',
    { ...SELECTORS, dry_run: flag('Only return the plan, and ask nothing.') },
    async ({ dry_run: isDry, ...selectors }, { agent, signal }) => {
      const unknown = Object.keys(selectors).find(name => !Object.hasOwn(SELECTORS, name))
      if (unknown) throw new Error(`delete_sessions takes no ${unknown}.`)
      const options = { signal, caller: agent.id }
      /** @type {Gc.PurgePlan} */
      const plan = await jobs.run('purge', selectors, options)
      const summary = summarised(plan)
      if (plan.refusals.length) return { outcome: REFUSED, ...summary }
      if (plan.is_empty) return { outcome: 'no other session fits, or may be deleted', ...summary }
      if (isDry) return { outcome: 'dry run: nothing was deleted', ...summary }
      const { isAgreed, typed } = await ask(ctx, plan, user.language, { agent, signal })
      if (!isAgreed) return { outcome: 'the user did not agree: nothing was deleted', user_wrote: typed }
      /** @type {Gc.Receipt} */
      const done = await jobs.run('purge', { ...selectors, apply: true, plan: plan.plan }, options)
      return {
        outcome: `moved to the trash: ${done.deleted.length}. The user can undo that in Settings, Storage`,
        deleted: done.deleted.slice(0, LISTED),
        trashed_bytes: done.trashed,
        kept_until: done.until,
        failures: done.failures.map(told),
      }
    },
  )
}

/**
 * In the window's words, since the command line's name flags and commands.
 * @param {Gc.Message} said
 */
const told = ({ path, session, words }) => ({ path, session, text: words?.en })

/**
 * @param {unknown} error
 * @returns {never}
 */
function reworded(error) {
  if (!(error instanceof Failure)) throw error
  const { words, text, parameters } = error.body
  throw new Error([parameters?.id, words?.en ?? text].filter(Boolean).join(': '))
}

/**
 * A question, unlike an approval, reaches the user under "Full access" too.
 * @param {Dsh.Context} ctx
 * @param {Gc.PurgePlan} plan
 * @param {string} language
 * @param {Dsh.Call} call
 */
async function ask(ctx, plan, language, call) {
  const { t, size, span, day, title, folder, badges } = wording(language)
  const count = plan.conversations.length
  const oneLine = (/** @type {string} */ text) => text.replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ').slice(0, 80)
  const rows = plan.conversations.slice(0, LISTED).map((one) => {
    const notes = [day(one.last_activity), oneLine(folder(one.project)), size(one.frees), ...badges(one)]
    return `- ${oneLine(title(one))} (${notes.filter(Boolean).join(' · ')})`
  })
  if (count > LISTED) rows.push(`- ${t('more', { n: count - LISTED })}`)
  const outcome = [
    t('delete.toTrash', { bytes: plan.frees, span: span(plan.keep_seconds) }),
    plan.running.length > 0 ? t('delete.running') : [],
    plan.expiring.bytes > 0 ? t('expiring', plan.expiring) : [],
  ]
  const question = {
    id: 'delete',
    question: t('delete.question', { n: count }),
    // This is Markdown. In a fence, where no line can start with a backtick, a title stays text.
    detail: ['```text', ...rows, '```'].join('\n'),
    options: [{ label: t('keep') }, { label: t('delete'), description: outcome.flat().join(' ') }],
  }
  const { answers } = await ctx.userQuestions.ask({ ...call, questions: [question] })
  const [{ selected = [], custom } = {}] = answers
  return { isAgreed: selected.length === 1 && selected[0] === t('delete') && !custom, typed: custom }
}

/** @param {Gc.PurgePlan} plan */
function summarised({ conversations, frees, skipped, refusals }) {
  return {
    count: conversations.length,
    frees_bytes: frees,
    sessions: conversations.slice(0, LISTED).map(one => ({ ...one, subagents: one.subagents.length })),
    skipped: skipped.map(({ id, title, path, reason }) => ({ id, title, path, reason: reason.words?.en })),
    refusals: refusals.map(told),
  }
}
