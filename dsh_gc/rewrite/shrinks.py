"""The steps that shrink conversations. A file is swapped only where that frees it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from dsh_gc.base.files import total_size
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import segments
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.dsh.logs.sessions import event_time
from dsh_gc.dsh.logs.shrinking import Json, Past, Shrinking, past_of
from dsh_gc.dsh.names import generation, is_compressed, log_version
from dsh_gc.mark.graph import reach, targets, with_links
from dsh_gc.mark.holds import holds_on
from dsh_gc.mark.lineage import in_order, own_files
from dsh_gc.mark.shrinkable import freeable, let_go
from dsh_gc.model.answers.shrinks import Needs, Shrunk
from dsh_gc.model.home.conversations import Conversation, members
from dsh_gc.model.home.graph import STRONG, Edge
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Attachment, Image, Root, Session, Spill, Stored
from dsh_gc.model.runs.sources import Rewrite, Source
from dsh_gc.model.runs.steps import Change, Create, Replace
from dsh_gc.model.settings import Shrink
from dsh_gc.model.watcher import Watcher
from dsh_gc.rewrite.checking import require_format
from dsh_gc.rewrite.pictures import Picture, previews_of, stand_in
from dsh_gc.rewrite.steps import Rewriter
from dsh_gc.rewrite.streaming import skimmed_lines, whole_lines
from dsh_gc.rewrite.swaps import Swaps, digest_in
from dsh_gc.scan.decoding.search import Search

_NOTE = '[The {kind} "{name}" was here. dsh-gc removed it to save space.]'
_WORTH_IT = 0.01  # of its logs. Opening a conversation adds a frame, which is no reason


class _Read(NamedTuple):
    past: Past
    needs: Needs


class Shrinker:
    def __init__(self, mark: Mark, wanted: Shrink, rewriter: Rewriter, watcher: Watcher) -> None:
        self._mark, self._wanted, self._rewriter, self._watcher = mark, wanted, rewriter, watcher
        store = mark.survey.store
        self._stored = {one.digest for one in store.objects} | {one.digest for one in store.links}
        self._read: dict[Session, _Read] = {}  # all but those that are left alone
        self._previews: dict[Image, Picture | None] = {}
        self._logs: dict[tuple[Session, frozenset[str]], list[Change]] = {}
        self.obstacles: dict[Conversation, Message] = {}

    def shrink(self, conversations: Sequence[Conversation]) -> tuple[list[Shrunk], list[Stored]]:
        """Those that get smaller, and the files that then go. The rest are in `obstacles`."""
        self._read = {s: self._read[s] for s in members(conversations) if s in self._read}
        for conversation in self._followed(conversations):
            try:
                if conversation.head not in self._read:
                    self._read |= dict(self._pasts(conversation))
            except OSError as error:
                self.obstacles[conversation] = reason(error)
        while True:  # one that stays as it is keeps what it shares with the others
            left = [one for one in conversations if one not in self.obstacles]
            shrunk, going = self._together(left)
            stuck = {s for one in left if one in self.obstacles for s in one.sessions}
            if not stuck or reach(self._mark.graph, stuck, self._mark.strong).isdisjoint(going):
                return shrunk, going

    @property
    def previews(self) -> Mapping[Image, Source]:
        return {image: preview.source for image, preview in self._previews.items() if preview}

    @property
    def needs(self) -> dict[Session, Needs]:
        """Of the sessions that were last given, even those that do not get smaller."""
        return {session: read.needs for session, read in self._read.items()}

    def _followed(self, conversations: Sequence[Conversation]) -> Iterator[Conversation]:
        done, total = 0, sum(one.log.size for each in conversations for one in each.sessions)
        for conversation in conversations:
            if conversation not in self.obstacles:
                yield conversation
            done += sum(one.log.size for one in conversation.sessions)
            self._watcher.scanned(done, total)

    def _pasts(self, conversation: Conversation) -> Iterator[tuple[Session, _Read]]:
        if len(conversation.ids) < len(conversation.sessions):
            raise ObstacleError(Message("is_in_two_folders"))
        head, spared = conversation.head, set[str]()
        first = self._past(head, self._wanted.keep_turns)
        yield head, _Read(first, self._needs(head, first))
        for session in conversation.sessions[1:]:
            if session.parent in spared or (session.parent == head.id and _is_new(session, first)):
                spared.add(session.id)
            elif log_version(session.log.path) >= log_version(head.log.path):
                past = self._past(session, 0)  # DSH upgrades no subagent that is not opened
                yield session, _Read(past, self._needs(session, past))

    def _past(self, session: Session, keep_turns: int) -> Past:
        require_format(log_version(session.log.path))
        if not session.is_intact:
            raise ObstacleError(Message("log_is_damaged"))
        if session.log_findings.is_cut:  # an undo could not put later turns after that
            raise ObstacleError(Message("log_is_torn"))
        with self._rewriter.reader.open(Source(session.log.path)) as log:
            return past_of(islice(skimmed_lines(log), 1, None), keep_turns)

    def _needs(self, session: Session, past: Past) -> Needs:
        """The scanner itself reads the log as it would be, so that no reference is overlooked."""
        needs, old, kept = Needs(set(), set(), set(), set()), *map(Search, [self._stored] * 2)

        def swap(block: Json) -> list[Json]:
            if block["type"] != "image" and not self._wanted.drop_files:
                return [block]
            needs.swappable.add(digest_in(block))
            return []

        def is_going(key: str) -> bool:
            needs.announced.add(key)
            return True

        with self._rewriter.reader.open(Source(session.log.path)) as log:
            events = map(Shrinking(past, swap, is_going), islice(whole_lines(log), 1, None))
            old.read(islice(events, past.end))
            kept.read(events)
        beside = [one for f, one in session.contents if generation(segments(f.path)[-1]) is None]
        for found in (old.findings(), kept.findings(), *beside):
            needs.digests.update(found.attached.digests())
            needs.digests.update(found.mentions() if Edge.MENTIONED in self._mark.strong else ())
        needs.spills.update(n.key for found in (kept.findings(), *beside) for n in found.spills)
        needs.spills.update(name.key for name in old.findings().spills if name.is_in_notice)
        return needs

    def _together(self, left: Sequence[Conversation]) -> tuple[list[Shrunk], list[Stored]]:
        mark, sessions = self._mark, (one for each in left for one in each.sessions)
        needs = {one: self._read[one].needs for one in sessions if one in self._read}
        swaps = self._swaps(freeable(mark, needs), needs)
        swapped = swaps.dropped | swaps.previews.keys()
        new = {picture.content.digest for picture in (stand_in(), *swaps.previews.values())}
        for session, own in needs.items():
            needs[session] = own._replace(digests=own.digests | (own.swappable - swapped))
        going = set(freeable(mark, needs))
        going -= {one for one in going if isinstance(one, Image) and one.digest in new}
        shrunk = []
        for conversation in self._followed(left):
            try:
                shrunk.append(self._shrunk(conversation, swaps, going))
            except OSError as error:
                self.obstacles[conversation] = reason(error)
        return shrunk, in_order(going)

    def _swaps(self, free: Sequence[Stored], needs: Mapping[Session, Needs]) -> Swaps:
        swappable = set().union(*(one.swappable for one in needs.values()))
        swappable.discard(stand_in().content.digest)
        swaps, images = Swaps(_NOTE), []
        for node in free:
            if isinstance(node, Attachment) and node.digest in swappable:
                if isinstance(node, Image) and not self._wanted.drop_images:
                    images.append(node)
                else:
                    swaps.dropped.add(node.digest)
        unread = [image for image in images if image not in self._previews]
        self._previews |= dict.fromkeys(unread) | dict(previews_of(unread, self._watcher))
        swaps.previews = {one.digest: new for one in images if (new := self._previews[one])}
        for digest in swaps.dropped.intersection(image.digest for image in images):
            swaps.dropped.remove(digest)  # it is attached as a file too, and each holds both
            swaps.previews.pop(digest, None)
        return swaps

    def _shrunk(self, conversation: Conversation, swaps: Swaps, going: set[Stored]) -> Shrunk:
        mark, files, logs = self._mark, dict[str, Create](), list[Change]()
        for session in (one for one in reversed(conversation.sessions) if one in self._read):
            own, has_offloads = self._read[session].needs, session.log_findings.has_offloads
            nodes = going.intersection(targets(mark.graph, session, STRONG))
            for node in nodes:
                if isinstance(node, Attachment) and node.digest in own.swappable:
                    files |= {one.path: one for one in swaps.creations(node, has_offloads)}
            spills = {one.key for one in nodes if isinstance(one, Spill)}
            swapped = {
                one for one in own.swappable if one in swaps.dropped or one in swaps.previews
            }
            if (key := (session, frozenset(spills | swapped))) not in self._logs:
                swap = partial(swaps.blocks, has_offloads=has_offloads)
                edit = Shrinking(self._read[session].past, swap, spills.__contains__)
                self._logs[key] = list(self._log(session, edit))
            logs += self._logs[key]
        steps = [*(files[path] for path in sorted(files)), *logs]
        shrunk = _sized(mark, conversation, steps, going, self._rewriter.records)
        shrunk = shrunk._replace(shared=self._shared(conversation))
        replaced = [step for step in logs if isinstance(step, Replace)]
        size = sum(file.size for step in replaced for file in step.files)
        records = sum(step.frees for step in replaced) - size  # DSH makes those again
        if not logs or shrunk.before - shrunk.after - records <= size * _WORTH_IT:
            shares = Message("shares_its_files", bytes=shrunk.shared)
            raise ObstacleError(shares if shrunk.shared else Message("not_smaller"))
        return shrunk

    def _shared(self, conversation: Conversation) -> int:
        """The bytes that it could do without, and that something which is not shrunk needs."""
        needs = {one: self._read[one].needs for one in conversation.sessions if one in self._read}
        ids = conversation.ids

        def is_other(root: Root) -> bool:
            return root not in self._read and not (isinstance(root, Session) and root.id in ids)

        files = (one for one in let_go(self._mark, needs) if isinstance(one, Stored))
        held = (n for n in files if any(is_other(h.root) for h in holds_on(self._mark, [n])))
        return total_size(one.file for one in held)

    def _log(self, session: Session, edit: Shrinking) -> Iterator[Change]:
        rewrite = Rewrite(is_compressed(session.log.path), edit=edit, packs=True)
        source = Source(session.log.path, rewrite=rewrite)
        step = self._rewriter.replacement(session.log, source)
        if step.new != step.old or step.files[1:]:
            yield step
            yield from (
                () if session.is_subagent else self._rewriter.cache_records(session.id, source)
            )


def _is_new(subagent: Session, past: Past) -> bool:
    """Whether one of the turns that are left alone started it."""
    if subagent.id in past.children:
        return not past.has(past.children[subagent.id])
    created = subagent.header and subagent.header.created
    return past.since is not None and (created or 0) >= (event_time(past.since) or 0)


def _sized(
    mark: Mark,
    conversation: Conversation,
    steps: Sequence[Change],
    going: set[Stored],
    records: CacheRecords,
) -> Shrunk:
    reached = with_links(mark.graph, reach(mark.graph, conversation.sessions, mark.strong))
    stored = [
        one for one in reached if isinstance(one, Stored) and one not in mark.survey.trash.stored
    ]
    own = own_files(conversation.sessions, records)
    swaps = [step for step in steps if isinstance(step, Replace)]
    gone = {path for one in swaps for path in (*one.records, *(file.path for file in one.files))}
    staying = [one.file for one in stored if one not in going] + [
        f for f in own if f.path not in gone
    ]
    added = sum(step.size for step in steps if isinstance(step, Create | Replace))
    before = total_size([*own, *(one.file for one in stored)])
    return Shrunk(conversation, steps, before, total_size(staying) + added, 0)
