"""The host half on stand-ins for a DSH after 0.2.1, in a plain Node."""

import json
import shutil
import subprocess

import pytest

from dsh_gc.plugin import BUNDLE

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")

_DSH = """
import { lacks, stagedFiles } from '%(host)s/internals.js'
import { Sessions } from '%(host)s/sessions.js'
import { remove } from '%(host)s/storages.js'

const calls = []
const methods = (...names) => Object.fromEntries(names.map(name =>
  [name, async (...given) => void calls.push([name, ...given])]))
const service = (own) => Object.assign(own, { [Symbol.for('cordis.original')]: own })
const session = { id: 'open' }
const staged = new WeakMap()
const marks = { pinnedSessionIds: [], archivedSessionIds: [] }
const table = { get() {}, put() {}, delete() {} }
const services = {
  fileUploads: { stagedFiles: staged },
  schedule: { ...methods('edit'), runtime: methods('requestDrive') },
}
const ctx = {
  get: name => services[name],
  effect: start => start(),
  on() {},
  emit() {},
  registry: new Map(),
  agents: { list: () => [], get() {} },
  attachments: service(methods('saveImage', 'saveImages', 'saveFile', 'saveFileStream')),
  sessionPersistence: service(methods('create', 'open')),
  sessionController: { list: async () => ({ items: [] }) },
  sessions: { list: () => [session], get() {}, flush() {} },
  storageDomain: { get: unit => unit === 'schedule' ? { table: () => table } : undefined },
  workspaceRegistry: {
    ...methods('enqueueOperation', 'setState'),
    ...marks,
    state: marks,
    host: methods('rememberSessionPath'),
    list: () => [],
  },
}
const fork = source => ctx.sessionPersistence
  .create({ id: 'fork', isSeeded: true }, source && { parentSource: { sessionId: source } })
  .then(() => true, () => false)
const say = value => console.log(JSON.stringify(value))
"""


def answers(script):
    source = _DSH % {"host": (BUNDLE / "host").as_uri()} + script
    said = subprocess.check_output(["node", "--input-type=module"], input=source.encode())
    return [json.loads(line) for line in said.splitlines()]


def test_a_fork_without_a_parent_is_barred_by_its_source_or_else_always():
    assert answers("""
        const sessions = new Sessions(ctx)
        await sessions.close(['doomed'], {})
        say([await fork('doomed'), await fork('other'), await fork()])
        await sessions.release()
        say([await fork('doomed'), await fork('other'), await fork()])
        const later = performance.now() + 60_000
        performance.now = () => later
        say([await fork('doomed'), await fork()])
    """) == [[False, True, False], [False, True, False], [False, True]]


@pytest.mark.parametrize(("source", "stops"), [("doomed", True), ("", True), ("other", False)])
def test_a_fork_since_the_mark_stops_a_deletion_of_what_may_be_its_source(source, stops):
    assert answers(f"""
        const sessions = new Sessions(ctx)
        await fork('{source}')
        say(Boolean((await sessions.close(['doomed'], {{}})).hasNewChildren))
    """) == [stops]


def test_a_staged_upload_is_seen_in_either_shape():
    assert answers("""
        const block = { type: 'image', attachment: { attachmentId: 'new' } }
        const uploads = [{ file: { attachmentId: 'old' } }, { attachment: block }]
        staged.set(session, new Map(uploads.entries()))
        say([lacks(ctx), stagedFiles(ctx).map(file => file.attachmentId)])
        staged.get(session).set(2, { newer: {} })
        say(lacks(ctx))
    """) == [[["roots"], ["old", "new"]], ["roots", "uploads"]]


def test_a_task_is_deleted_by_the_call_that_there_is():
    assert answers("""
        const entries = [{ session: 's', key: 't' }]
        await remove(ctx, 'schedule', entries)
        Object.assign(services.schedule, methods('delete'))
        await remove(ctx, 'schedule', entries)
        say(calls)
    """) == [[["edit", {"id": "t", "action": "delete"}], ["delete", {"sessionId": "s", "id": "t"}]]]


@pytest.mark.parametrize(
    ("call", "part"),
    [
        ("services.schedule.edit", "storages"),
        ("table.put", "storages"),
        ("ctx.sessions.flush", "uploads"),
        ("ctx.sessionController.list", "closing"),
        ("ctx.sessionPersistence.create", "closing"),
    ],
)
def test_a_call_that_is_gone_is_noticed_before_it_is_made(call, part):
    assert answers(f"delete {call}; say(lacks(ctx))") == [["roots", part]]
