// The conversations that cannot go on, each with its remedies.
import { DeleteDialog } from '../jobs/deleting.js'
import { MoveDialog } from '../jobs/remedies.js'
import { checkEveryByte, repair, ReviveDialog } from '../jobs/repairing.js'
import { aside, button, card, FilePicker, list, name, row } from '../parts/controls.js'
import { opener } from '../parts/glimpse.js'
import { standingRefusals } from '../parts/obstacles.js'
import { wayOn } from '../parts/outcomes.js'
import { Fragment, h } from '../state/react.js'
import { show, words } from '../state/store.js'

const AT_MOST = 5

/**
 * How many things stop a conversation. A lost file that stops none is only listed.
 * @param {Gc.Faults} faults
 */
export const troublesIn = ({ broken, unopenable, lost_projects: lost }) =>
  broken.filter(one => one.is_stuck).length + unopenable.length + lost.length

/** @param {{ overview: Gc.Overview }} props */
export function Repair({ overview }) {
  const { t } = words.use()
  const { broken, unopenable, lost_projects: lost, read_data: readsData } = overview
  const [stuck, harmless] = [true, false].map(is => broken.filter(one => one.is_stuck === is))
  const standing = troublesIn(overview) ? 'some' : overview.refusals.length ? 'unknown' : 'none'
  return h(Fragment, null,
    row(aside(t(`repair.${standing}`)), button(t('repair.check'), checkEveryByte)),
    standingRefusals(overview.refusals.filter(({ path }) => !unopenable.some(one => one.path === path))),
    unopenable.map(one => h(Unopenable, { key: one.path, one })),
    lost.map(project => h(LostProject, { key: project.folder, project })),
    broken.length > 0 && row(
      h('h4', null, t('repair.lacking')),
      button(t('repair'), () => repair(readsData), { look: 'primary' }),
      h(FilePicker, { label: t('repair.from'), onPick: file => repair(readsData, file) }),
      stuck.length > 0 && button(t('revive.open'), () => show(ReviveDialog, { readsData }))),
    stuck.length > 0 && aside(t('repair.intro')),
    stuck.map((one, key) => h(Broken, { key, one })),
    harmless.length > 0 && aside(t('repair.harmless')),
    harmless.map((one, key) => h(Broken, { key, one })))
}

/** @param {{ one: Gc.Broken }} props */
function Broken({ one }) {
  const { t, title, placed } = words.use()
  return card(
    row(h('h3', null, name(placed(one))), one.is_stuck && wayOn('delete', one.id)),
    list(one.faults, ({ fault, repairable, ...file }) =>
      [name(title(file)), aside(t(`fault.${fault}`) + (repairable ? ` · ${t('repair.repairable')}` : ''))]))
}

/** @param {{ one: Gc.Faults['unopenable'][number] }} props */
function Unopenable({ one }) {
  const { t, subject, message, sentences } = words.use()
  const id = one.session?.id
  return card(
    row(
      h('h3', null, name(subject(one))),
      id && one.has_remedy && wayOn('recover', id),
      id && wayOn('delete', id)),
    aside(sentences(t('repair.unopenable'), message(one))))
}

/** @param {{ project: Gc.LostProject }} props */
function LostProject({ project }) {
  const { t } = words.use()
  const { conversations } = project
  const selectors = { ids: conversations.map(({ id }) => `${id}`) }
  return card(
    row(
      h('h3', null, name(project.folder)),
      button(t('move.open'), () => show(MoveDialog, { project })),
      button(t('way.delete'), () => show(DeleteDialog, { selectors }))),
    aside(t('move.lost', { n: conversations.length })),
    list(conversations.slice(0, AT_MOST), one => [opener(one)]),
    conversations.length > AT_MOST && aside(t('more', { n: conversations.length - AT_MOST })))
}
