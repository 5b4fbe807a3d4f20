from dsh_gc.sample.builder import line, write
from tests.shrinking import LONG, go_on, shrink
from tests.support import damage, decoded, listed


def unused_fork(source, title, **header):
    fork = source.home.session(title, parentSession=source.id, seed=source.events, **header)
    del fork.events[-1]  # its prompt
    first = decoded(fork.log).splitlines(keepends=True)[0]
    write(fork.log, fork.encode(first) + fork.encode(b"".join(map(line, fork.events))))
    return fork


def test_unused_forks_are_those_whose_source_has_all_and_stays(home):
    source = go_on(home.session("Source"))
    unused_fork(source, "Unused"), unused_fork(source, "Side", origin="side")
    unused_fork(source, "Used").say("Something")
    unused_fork(source, "Queued").append(
        ("agent/inbox/spliced", {"inserted": [source.events[1]["data"]]})
    )
    unused_fork(unused_fork(source, "Middle"), "Last")
    for fate in (lambda one: one.delete(), damage, lambda one: damage(one, "seq")):
        unused_fork(other := home.session("Other"), "The only copy")
        fate(other)
    unused_fork(source, "Goal").append(("goal/change", {}))
    unused_fork(source, "Answered").use_tool("With no prompt")
    (shrunk := home.session("Shrunk")).use_tool(LONG)
    unused_fork(shrunk, "The only full copy")
    shrink(home, shrunk.id, "--keep-turns", 0, "--salvage")
    short = (other := home.session("Cut short")).log.read_bytes()
    unused_fork(go_on(other), "The longer copy")
    write(other.log, short)
    assert sorted(listed(home, "--unused-forks", "--salvage")) == ["Last", "Side", "Unused"]
    assert listed(home, "--empty", "--salvage") == []
