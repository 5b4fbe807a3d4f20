import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Unsent } from '../../../dsh_gc/plugin/bundle/host/unsent.js'

const IMAGE = { attachmentId: 'sha256:ab', name: 'a.png', mediaType: 'image/png' }

// DSH's own Node has this, and Debian's does not.
Promise.withResolvers ??= () => {
  const parts = /** @type {any} */ ({})
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }))
  return parts
}

/** As much of DSH as stores an image and logs an event. */
function runningDsh(save = async () => IMAGE) {
  const service = { saveImage: save }
  const dsh = { tool: '', log: (/** @type {string} */ id, /** @type {object} */ event) => void [id, event] }
  const unsent = new Unsent(/** @type {any} */ ({
    attachments: { [Symbol.for('cordis.original')]: service },
    agents: { currentInitiator: () => (dsh.tool ? { id: dsh.tool } : undefined) },
    sessions: { list: () => [] },
    get: () => undefined,
    effect: (/** @type {Function} */ start) => start(),
    on: (/** @type {string} */ _, /** @type {Function} */ hear) => {
      dsh.log = (id, event) => hear({ id }, event)
    },
  }))
  const count = async () => (await unsent.list()).length
  return Object.assign(dsh, { save: () => service.saveImage(), count })
}

/** @param {string} id */
const prompt = id => ({
  type: 'agent/inbox/spliced',
  data: { inserted: [{ id, source: { kind: 'user' }, content: [{ attachment: IMAGE }] }] },
})

test('the list waits for a save that is under way', async () => {
  const dsh = runningDsh(() => new Promise(resolve => setTimeout(resolve, 20, IMAGE)))
  void dsh.save()
  assert.equal(await dsh.count(), 1)
})

test('a prompt accounts for one save, even if it is edited and logged again', async () => {
  const dsh = runningDsh()
  await Promise.all([dsh.save(), dsh.save()])
  const counts = []
  for (const id of ['first', 'first', 'second']) {
    dsh.log('session', prompt(id))
    counts.push(await dsh.count())
  }
  assert.deepEqual(counts, [1, 1, 0])
})

test('what a tool saved is unsent until its own session logs it', async () => {
  const dsh = runningDsh()
  dsh.tool = 'own'
  await dsh.save()
  dsh.log('other', prompt('first'))
  assert.equal(await dsh.count(), 1)
  dsh.log('own', { type: 'tool/result', data: IMAGE })
  assert.equal(await dsh.count(), 0)
})
