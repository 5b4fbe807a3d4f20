import assert from 'node:assert/strict'
import { ChildProcess, execFileSync, spawn } from 'node:child_process'
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { Child, PROTOCOL } from '../../../dsh_gc/plugin/bundle/host/child.js'
import { Starter } from '../../../dsh_gc/plugin/bundle/host/starter.js'

const onLinux = { skip: process.platform !== 'linux' }
const STARTER = new URL('../../../dsh_gc/plugin/bundle/host/starter.js', import.meta.url)
const GREETS = `console.log('a launcher says hello\\n{"protocol": ${PROTOCOL}}');`

/**
 * @param {string} script What stands in for dsh-gc.
 * @param {object} [job]
 */
async function talkTo(script, job) {
  const child = new Child(spawn(process.execPath, ['-e', script]))
  const last = await child.converse({
    order: { job: 'status' },
    answer: async ({ call }) => `answer to ${call}`,
    signal: new AbortController().signal,
    patience: { start: 60, silence: 60 },
    ...job,
  })
  await child.end(60)
  return last ?? {}
}

/** @param {Promise<unknown>} talk */
const codeOf = talk => talk.catch(error => error.body.code)

test('dsh-gc gets its order, and an answer to each call', async () => {
  const { value } = await talkTo(`${GREETS} const heard = []
    require('readline').createInterface(process.stdin).on('line', (line) => {
      heard.push(JSON.parse(line))
      console.log(JSON.stringify(heard.length < 2 ? { call: 'flush' } : { value: heard }))
    })`)
  assert.deepEqual(value, [{ protocol: PROTOCOL, job: 'status' }, { value: 'answer to flush' }])
})

test('each way in which dsh-gc can fail has its own code', async () => {
  const waits = 'setTimeout(() => {}, 1e5)'
  const codes = await Promise.all([
    talkTo('process.exit(1)'),
    talkTo(GREETS),
    talkTo(`console.log('{"protocol": 0}'); ${waits}`),
    talkTo(GREETS + waits, { patience: { start: 60, silence: 0.1 } }),
    talkTo(GREETS + waits, { signal: AbortSignal.timeout(100) }),
  ].map(codeOf))
  assert.deepEqual(codes, [
    'dsh_gc_absent', 'dsh_gc_crashed', 'plugin_other_version', 'dsh_gc_hung', 'interrupted',
  ])
})

test('a starter waits for its processes, and for the workers that outlive them', onLinux, async () => {
  const folder = mkdtempSync(join(tmpdir(), 'starter-'))
  const starter = new Starter(['sh', '-c', '(sleep 0.5; touch done) &'])
  starter.start(folder)
  await starter.allEnded()
  assert.deepEqual(readdirSync(folder), ['done'])
  rmSync(folder, { recursive: true })
})

test('only a process that started is killed', onLinux, (context) => {
  const kill = context.mock.method(ChildProcess.prototype, 'kill', () => true)
  const killed = ['./absent', 'cat'].map((program) => {
    new Child(new Starter([program]).start('.')).kill()
    return kill.mock.callCount()
  })
  assert.deepEqual(killed, [0, 1])
})

test('with no descriptor left, a start fails and its host lives', onLinux, () => {
  const script = `
    import { openSync } from 'node:fs'
    import { Starter } from '${STARTER}'
    const starter = new Starter(['cat'])
    try { for (;;) openSync('/dev/null') } catch {}
    for (const step of [1, 2]) {
      try { starter.start('.') } catch (error) { console.log(error.body.code) }
    }`
  const limited = 'ulimit -n 100 && exec "$0" --input-type=module -e "$1"'
  const said = execFileSync('sh', ['-c', limited, process.execPath, script], { encoding: 'utf8' })
  assert.equal(said, 'dsh_gc_absent\ndsh_gc_absent\n')
})
