import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { test } from 'node:test'
import { PROTOCOL } from '../../../dsh_gc/plugin/bundle/host/child.js'
import { Keeper } from '../../../dsh_gc/plugin/bundle/host/keeper.js'

// It answers each order with its process id, after doing what the order says.
const ENGINE = `
  const say = line => console.log(JSON.stringify(line)), greet = () => say({ protocol: ${PROTOCOL} })
  let isOutdated = false
  greet()
  require('readline').createInterface(process.stdin).on('line', (text) => {
    const { protocol, ms, must_end, crashes, outdates } = JSON.parse(text)
    if (crashes || isOutdated) process.exit(1)
    isOutdated = outdates
    protocol ? setTimeout(say, ms, { value: process.pid, must_end }) : greet()
  })`

/** @param {import('node:test').TestContext} context */
function keeping(context, idleSeconds = 60) {
  /** @type {import('node:child_process').ChildProcessWithoutNullStreams[]} */
  const started = []
  const start = () => started[started.push(spawn(process.execPath, ['-e', ENGINE])) - 1]
  const keeper = new Keeper(start, idleSeconds)
  context.after(() => keeper.dismiss())
  const job = (order = {}) => ({
    order,
    answer: async () => {},
    signal: new AbortController().signal,
    patience: { start: 60, silence: 60 },
  })
  const run = async (order = {}) => (await keeper.run(job(order))).value
  return { keeper, started, job, run }
}

test('one engine does job after job, and ends when it has had none for a while', async (context) => {
  const { started, run } = keeping(context, 0.2)
  const pids = [await run(), await run(), ...await Promise.all([run(), run()])]
  assert.deepEqual(pids, Array(4).fill(started[0].pid))
  await once(started[0], 'exit')
  assert.equal(await run(), started[1].pid)
})

test('a job does not wait long for a busy engine, and its own process does not stay', async (context) => {
  const { started, run } = keeping(context)
  const pids = await Promise.all([run({ ms: 3000 }), run()])
  assert.deepEqual(pids, started.map(one => one.pid))
  assert.deepEqual(started.map(one => one.exitCode), [null, 0])
})

test('a job that is cancelled while it waits leaves the engine alone', async (context) => {
  const { keeper, started, job, run } = keeping(context)
  const first = run()
  const second = keeper.run({ ...job(), isUnwanted: () => true })
  await assert.rejects(second, ({ body }) => body.code === 'interrupted')
  assert.deepEqual([await first, await run()], [started[0].pid, started[0].pid])
})

test('an engine that has left between jobs is replaced, but no job is done twice', async (context) => {
  const { started, run } = keeping(context)
  await run({ outdates: true })
  assert.equal(await run(), started[1].pid)
  await assert.rejects(run({ crashes: true }), ({ body }) => body.code === 'dsh_gc_crashed')
  assert.equal(started.length, 2)
})

test('what must be forgotten ends the engine, whichever process has seen it', async (context) => {
  const { keeper, started, job, run } = keeping(context)
  await run({ must_end: true })
  assert.equal(started[0].exitCode, 0)

  await run()
  await Promise.all([keeper.runAlone(job({ must_end: true })), once(started[1], 'exit')])

  const busy = run({ ms: 300 })
  keeper.dismiss()
  await busy
  assert.equal(started[3].exitCode, 0)
})
