"""The English for each message. A field may be a `path`, `size` or `diagnosis`, or `lower`."""

from dsh_gc.base.codes import Code

SENTENCES = {
    # Requests that cannot be met
    Code.HOME_EMPTY: "--home is empty. Name a folder, or leave the option out.",
    Code.NO_HOME_FOLDERS: "it has no sessions or attachments",
    Code.NOT_A_HOME: (
        "{path:path} is not a DSH home: {why:lower}. Name yours with --home PATH, or try a "
        "sample with: dsh-gc demo"
    ),
    Code.HOME_IS_ELSEWHERE: (
        "{path:path} is not a DSH home: {why:lower}. Found instead: {found}. Name yours with "
        "--home PATH."
    ),
    Code.WRONG_USAGE: "{text}",
    Code.FROM_WITHOUT_REPAIR: "--from is for repairing: add --repair or --drop-lost.",
    Code.NOT_A_DURATION: "{text!r} is not a duration: write 0, or 90s, 30min, 24h, 7d or 2w",
    Code.DURATION_TOO_LONG: "{text!r} is too long: the limit is {days}d",
    Code.NOT_A_SIZE: "{text!r} is not a size: write 500KB, 100MB or 2GB",
    Code.LIST_NEEDED: "{name} takes a list, not one string.",
    Code.WRONG_TYPE: "{name} takes a {kind}, not {given}.",
    Code.NEGATIVE_DURATION: "Options.grace and Options.keep cannot be negative.",
    Code.NO_SELECTOR: (
        "Say what to purge or export: session ids, or a selector such as --project, --archived "
        "or --older-than. To see the conversations: dsh-gc list"
    ),
    Code.TWO_SCOPES: "--logs-only and --written-files exclude each other. Give one.",
    Code.UNKNOWN_SESSION: "No session has the id {id!r}. To see the ids: dsh-gc list",
    Code.AMBIGUOUS_SESSION: "{id!r} fits {count} sessions ({some}). Give more of the id.",
    Code.SESSION_NOT_LISTED: (
        "Session {id} is not where DSH lists sessions, but at {path:path}. Remove it with "
        "whatever put it there, then run: dsh-gc sweep"
    ),
    Code.CANNOT_BE_PURGED: "Session {id} cannot be purged: {why}.",
    Code.AMBIGUOUS_GRAPH_SESSION: (
        "More than one session has the id {id!r}. To see the ids: dsh-gc list"
    ),
    Code.NO_MATCH: (
        "That is no session id, digest, attachment's name or path in this home or its trash. "
        "Only those were compared, so a conversation may still have it as text. To search what "
        "was said: dsh-gc list --containing -"
    ),
    Code.TOO_MANY_MATCHES: (
        "{query!r} fits {count:,} things. Give more of the id or the path of the file itself, "
        "or ask about one session. To see them: dsh-gc list"
    ),
    Code.UNKNOWN_RUN: "No run in the trash fits {run!r}. To see them: dsh-gc trash list",
    Code.AMBIGUOUS_RUN: (
        "More than one run in the trash fits {run!r}. To see them: dsh-gc trash list"
    ),
    Code.RUN_PARTLY_DELETED: "Run {run} is partly deleted already, so it cannot be undone.",
    Code.LATEST_RUN_IS_FINAL: (
        "The latest run, {run}, is final and cannot be undone. Nothing has changed. To undo an "
        "older run, give its name: {older}. To see what each did: dsh-gc trash list"
    ),
    Code.RUN_UNUSABLE: (
        "Run {run} cannot be undone: its journal is damaged, gone, or from a newer dsh-gc. "
        "Nothing was put back. For the way to recover it, and for the runs that can be undone by "
        "name: dsh-gc trash list"
    ),
    Code.PLAN_ID_TOO_SHORT: (
        "--plan needs the id that the preview printed: {least} characters or more."
    ),
    Code.SOURCE_ABSENT: "--from {path} is not there. Name a folder, an archive or a file.",
    Code.OUTPUT_NOT_OURS: "{path} exists, and dsh-gc did not write it. Name another file.",
    Code.OUTPUT_NOT_WRITTEN: "{path} cannot be written: {why}. Name another file.",
    Code.DEMO_FOLDER_IN_USE: "{path} is not empty. Name a new folder, or none.",
    Code.DEMO_NOT_WRITTEN: "The sample cannot be written: {why}. Name another folder.",
    Code.NOT_A_DATE: (
        "{text!r} is not a date with the year first: write 2026-03-31 or 2026-03-31T14:30"
    ),
    Code.SELECTOR_EMPTY: "{option} is empty, which every conversation would fit. Give it a text.",
    Code.MATCH_CASE_ALONE: "--match-case is for --containing. Give that too.",
    Code.TEXT_TOO_LONG: "The text of --containing may have {most:,} characters. Give a part of it.",
    Code.TEXT_NOT_UTF8: (
        "The text on stdin is not UTF-8. Save it as UTF-8, or leave the pipe out and type it."
    ),
    Code.WRITTEN_NOT_EXPORTED: (
        "An export holds no workspace files, so --export and --written-files exclude each "
        "other. Give one."
    ),
    Code.NOT_IN_THAT_RUN: (
        "Session {id} is in the trash, but not in a run that can give it back alone. To see the "
        "runs: dsh-gc trash list"
    ),
    Code.PART_OF_CONVERSATION: (
        "Session {id} is a subagent, and went to the trash with {head}. Name that one to delete "
        "both."
    ),
    Code.APPLY_WITHOUT_DROP_LOST: "--apply and --plan are for --drop-lost. --repair acts at once.",
    Code.CANNOT_BE_EXPORTED: (
        "Session {id} has no log to export: the database {path:path} holds it."
    ),
    Code.EXPORT_EXISTS: "{path:path} exists, and an export replaces nothing. Name another file.",
    Code.EXPORT_FOLDER_ABSENT: "There is no folder {path:path}. Plug in its drive, or make it.",
    Code.EXPORT_INSIDE_HOME: (
        "An export cannot go inside {path:path}, which is DSH's. Name another folder."
    ),
    Code.EXPORT_TOO_LARGE: "An export may hold {most:,} files. Select fewer conversations.",
    Code.UNKNOWN_PROFILE: "This home has no profile {name!r}. It has: {names}.",
    Code.PROFILES_DIFFER: (
        "This home's profiles keep their sessions in different ways. Say which is to get them, "
        "with --profile: {names}."
    ),
    Code.ARCHIVE_UNUSABLE: (
        "{path:path} cannot be imported: {why}. Nothing has changed. Export it again, or name "
        "another copy."
    ),
    Code.TEXT_TOO_SHORT: (
        "Nearly every conversation has so short a text. Run the command without --apply, and "
        "paste its last line if it shows the right ones."
    ),
    Code.NO_PROFILE_WITH_WINDOW: (
        "{path:path} has no web or desktop profile yet. Start DSH once, which makes it, or name "
        "another with --profile NAME."
    ),
    Code.PATCH_NOT_EDITED: (
        "{path:path} is not a YAML list that dsh-gc can edit safely, so it is as it was. Mend it, "
        "or take dsh-gc's row out of it by hand, and try again."
    ),
    Code.PLUGIN_OTHER_VERSION: (
        "The plugin is of another version than this dsh-gc. Run: dsh-gc plugin install"
    ),
    Code.BAD_REQUEST: "{name!r:.80} is missing, empty, unknown or of the wrong type.",
    # What is wrong with `config.toml`
    Code.NOT_A_LIST_OF_TEXTS: "must be a list of texts, such as ['D:\\backups']",
    Code.CONTROL_CHARACTER: "holds a control character: put Windows paths in 'single quotes'",
    Code.NAME_OUTSIDE_LOCALE: "holds a name that this locale cannot spell: set PYTHONUTF8=1",
    Code.NOT_A_SWITCH: "must be true or false, without quotes",
    Code.NOT_A_COUNT: "must be a whole number, 1 or more",
    Code.CONFIG_OTHER_FORMAT: "{path:path}: 'format' must be {format}, or upgrade dsh-gc.",
    Code.CONFIG_UNKNOWN_KEY: "{path:path}: unknown key {key!r}. The keys are {keys}.",
    Code.CONFIG_WRONG_VALUE: "{path:path}: key {key!r}: {why}.",
    Code.CONFIG_UNREADABLE: "{path:path} cannot be read: {why}.",
    Code.CONFIG_NOT_UTF8: "{path:path} is not UTF-8. Save it again as UTF-8.",
    Code.CONFIG_NOT_TOML: (
        "{path:path} is not valid TOML, near {line:.80}: {text:diagnosis}. Put paths and "
        "durations in 'single quotes'."
    ),
    # What is wrong with an archive to import
    Code.NOT_A_WHOLE_ZIP: "it is no zip, or a damaged one ({text:diagnosis})",
    Code.ZIP_METHOD: "it is encrypted, or compressed with another method than deflate",
    Code.TOO_MANY_MEMBERS: "it has more than {most:,} members",
    Code.ZIP_EXPANDS: "it expands past {bytes:size} at more than {ratio} to 1",
    Code.MANIFEST_TOO_LARGE: "its manifest is over {mebibytes} MiB",
    Code.MANIFEST_INVALID: "its manifest is not as dsh-gc writes it",
    Code.EXPORT_TOO_NEW: "it has format {format}, which takes a newer dsh-gc",
    Code.MEMBER_WRONG: "{member:.200} is absent, or is not what its SHA-256 says",
    Code.NO_CONVERSATION: "it holds no conversation that dsh-gc or DSH exported",
    Code.LOG_HEADER_INVALID: "{member:.200} does not start with a header that DSH could list",
    # Errors that end a run, and their parts
    Code.SYSTEM_ERROR: "{text:diagnosis}",
    Code.DISK_FULL: (
        "The disk is too full to finish this run, so it was put back, or is by the next one. "
        "To delete for good, which needs no room, quit DSH and add --keep 0."
    ),
    Code.RAISED_BY_CALLER: "{text}",
    Code.FAILED: "{why}. Nothing is lost: fix that, and run the command again.",
    Code.FAILED_AT: "{path:path}: {why}. Nothing is lost: fix that, and run the command again.",
    Code.INTERRUPTED: "Interrupted. Nothing is lost; to go on, run the command again.",
    Code.READER_DIED: "A process that was reading logs died. Try again with --jobs 1.",
    Code.LOCKED: "Another dsh-gc is at work on this home. Try again when it is done.",
    Code.DSH_RUNNING: (
        "DSH is running on this home ({evidence}). Quit DSH, then run this again from an "
        "ordinary terminal. To do it in DSH's own window instead: dsh-gc plugin install"
    ),
    Code.DSH_PROCESS: "process {pid}",
    Code.DSH_LEASE: "a session is open",
    Code.DSH_SHELL: "this shell belongs to it",
    Code.SESSION_OPEN: (
        "DSH has session {id} open. Quit DSH, then try again. To do it in DSH's own window "
        "instead: dsh-gc plugin install"
    ),
    Code.NOTHING_REMOVED: "Nothing was removed.",
    Code.ONLY_PUT_BACK: "Nothing was removed. Put back from the trash: {count:,}.",
    Code.ONLY_RECOVERED: "Only an interrupted run was taken back.",
    Code.REFUSED: "Some references may be out of sight. {outcome}",
    Code.PLAN_CHANGED: (
        "The plan is no longer {plan}: the home or the options have changed. {outcome} Run the "
        "command without --apply to see the new one."
    ),
    Code.RECOVERY_FAILED: "An interrupted run cannot be put back whole. Fix {path} first: {why}.",
    Code.ONLY_DERIVED_DELETED: "Only caches and expired trash were deleted: {bytes:size}.",
    Code.SEE_REFUSALS: (
        "Some sessions may be out of sight, which may be the cause. To see why: dsh-gc mark"
    ),
    Code.SECOND_MARK_REFUSED: "The second mark was not sure, so the whole run was put back.",
    Code.FILES_LEFT_UNSURE: (
        "The second mark was not sure, so no attachment or spill file was deleted."
    ),
    Code.SURVIVOR_UNREADABLE: "A surviving log cannot be read.",
    Code.STORAGE_CHANGED: "{path:path} changed during the purge. Try again.",
    Code.NOTHING_ADDED: "Nothing was written.",
    Code.EXPORT_NOT_WRITTEN: "{path:path} was not written: {why}. Fix that, or name another place.",
    Code.EXPORT_NOT_VERIFIED: (
        "{path:path} could not be read back, so it was not kept. Try another drive. The check "
        "said: {why}"
    ),
    Code.SOURCE_UNREADABLE: "{path:path} cannot be read: {why}",
    Code.ATTACHMENT_CORRUPT: (
        "{path:path} is corrupt, so no export was written. Restore it with check --read-data "
        "--repair --from BACKUP, or move it away to export without it."
    ),
    Code.EXPORT_STAYS: (
        "The export {path:path} is whole, and stays. Another try needs another name."
    ),
    Code.NO_TARGET: (
        "This home's sessions are not in logs, or their place or compression is set by code, so "
        "dsh-gc cannot add one."
    ),
    Code.MIXED_COMPRESSION: (
        "{path:path} has both compressed and plain logs, so DSH cannot list it. Move one kind "
        "away first."
    ),
    Code.NO_ROOM_TO_IMPORT: (
        "The import needs {bytes:size} on the disk of {path:path}. Nothing has changed. To make "
        "room: dsh-gc usage"
    ),
    Code.LOG_IS_IN_TRASH: (
        "Run {run} added to a session that is in the trash now. Bring it back from run {other} "
        "first."
    ),
    Code.PROFILE_LOCKED: (
        "DSH is changing this profile. Try again when it is done. If no DSH runs, delete "
        "{path:path}."
    ),
    Code.DSH_LACKS_PARTS: (
        "This version of DSH lacks parts that the plugin needs for that ({parts}). Upgrade "
        "dsh-gc, or quit DSH and use the command line."
    ),
    Code.DSH_GONE: "DSH has gone",
    Code.DSH_FAILED: "DSH failed: {text}",
    Code.FAMILY_HAS_GROWN: (
        "The conversation has just had a new subagent, fork or message, so it stays. Try again."
    ),
    # Refusals and warnings. Each follows the path that it is about
    Code.UNREADABLE: "cannot be read: {why}",
    Code.NO_LOGS: "has attachments but no session log, so the logs may be somewhere else",
    Code.DUPLICATE_SESSION: "has the same id as {other:path}, which breaks DSH's list",
    Code.ATTACHMENTS_MISSING: (
        "is missing attachments that conversations need ({count:,}). See: dsh-gc check"
    ),
    Code.PATCH_NOT_A_LIST: "it is not a list",
    Code.PATCH_NOT_YAML: "{text:diagnosis}",
    Code.PATCH_INVALID: "may move the sessions, but is not a valid patch: {why}",
    Code.PLACE_SET_BY_CODE: "sets {what} by code ({value}), so its place is unknown",
    Code.PLACE_NOT_ABSOLUTE: (
        "sets {what} by what is no absolute path here ({value}), so its place is unknown"
    ),
    Code.THE_SESSION_ROOT: "the session root",
    Code.THE_STORE: "the attachment store",
    Code.STOCK_BACKEND_OFF: (
        "turns off the stock session backend, so sessions are kept somewhere else"
    ),
    Code.OTHER_BACKEND: "adds the session backend {name}, which dsh-gc may not be able to read",
    Code.LISTED_ROOT_NOT_A_PATH: "lists {value}, not a path here",
    Code.ROOTS_LIST_INVALID: "is not a JSON list of session roots",
    Code.SESSION_ROOT_ABSENT: "is set as a session root, but is not there",
    Code.STORE_OUTSIDE_HOME: (
        "resolves outside the home, to {target:path}, where another home may use it too"
    ),
    Code.OTHER_HOME_UNREAD: (
        "is another home that cannot be read whole, so what it may need in the temp folder stays. "
        "Mark it to see why, or add --ignore PATH"
    ),
    Code.OTHER_HOME_IN_USE: (
        "is another DSH home that has conversations. To work on that one, add --home PATH"
    ),
    Code.HOME_UNUSED: (
        "has no conversation yet. If your DSH has some, it uses another home, and will not get "
        "the plugin"
    ),
    Code.STORE_UNREADABLE: "cannot be read, so it is left alone: {why}",
    Code.NOT_A_REGULAR_FILE: "it is not a regular file",
    Code.NOT_JSON: "not valid JSON",
    Code.NO_ZIP_OR_TAR: "is neither a zip nor a tar: unpack it",
    Code.ARCHIVE_IN_ARCHIVE: "holds an archive that dsh-gc cannot open, {member}: unpack it",
    Code.STORAGE_PLACE_UNKNOWN: "puts the storage {unit} where dsh-gc cannot follow",
    Code.STORAGE_ABSENT: "is set as a storage, but is not there",
    Code.WRONG_SHAPE: "is not in the shape that DSH writes",
    Code.STORAGE_UNREADABLE: "is left alone: {why}",
    Code.STORAGE_UNKNOWN_VERSION: "has a version that dsh-gc does not know, so it is left alone",
    Code.TAGS_UNREADABLE: "{why}, so which sessions are pinned, archived or scheduled is unknown",
    Code.GIVEN_ROOT_ABSENT: "was given as a root, but is not there",
    Code.DANGLING_LINK: "is a link that leads nowhere, and logs could be behind it",
    Code.LINK_NOT_FOLLOWED: "is a link that is not followed: add it by --root if it has sessions",
    Code.STILL_MOVING: "moved while it was being read, and files keep moving",
    Code.HIDDEN_BY_SANDBOX: (
        "may be hidden by this agent's sandbox, with the only reference to an image in it"
    ),
    Code.JOURNAL_UNUSABLE: "is damaged or from a newer dsh-gc, so that run's trash is left alone",
    Code.ONLY_SOUND_COPY: (
        "is corrupt, and a conversation needs it, so its sound copy stays in the trash. With "
        "that conversation in DSH, this puts it back: dsh-gc check --read-data --repair"
    ),
    Code.COPY_DIFFERS: (
        "differs from its copy in the trash, which stays. To get that copy back, move this file "
        "away and sweep"
    ),
    Code.ONLY_SOUND_LOG: (
        "stays in the trash, since the other copy of its log is damaged. To get it back, purge "
        "that one and then undo run {run}"
    ),
    Code.HAS_LOST_ATTACHMENT: (
        "stays in the trash, since it has a copy of an attachment that another conversation "
        "lacks. To put that back: dsh-gc check --repair"
    ),
    Code.PART_OF_LIVE: (
        "stays in the trash, since it is part of a conversation that is in DSH. Undo run {run} to"
        " bring it back"
    ),
    Code.ONLY_FINAL_RUN: "has nothing to undo: its latest run, {run}, is final",
    Code.TRASH_WITHOUT_JOURNAL: (
        "is trash with no usable journal, and is left alone. For the way to recover it: dsh-gc "
        "trash list"
    ),
    Code.RECEIPT_NOT_WRITTEN: "was not written: {why}",
    Code.LITTLE_ROOM: (
        "is on a disk that may be too full for a journal. To delete for good, which needs no "
        "room, quit DSH and add --keep 0"
    ),
    Code.STORAGE_IS_MOUNTED: (
        "is a mount point, so it cannot be edited and this run would be put back. Mount its "
        "folder instead"
    ),
    Code.NO_ROOM_TO_EDIT: "can be edited only once the disk has room for a new copy of it",
    Code.READ_ONLY: "is read-only, so nothing in it can be removed or written",
    Code.EMPTY_LOG: "is an empty log",
    Code.LINEAGE_UNKNOWN: (
        "has no header that can be read, so it may be a subagent of any conversation"
    ),
    Code.HEADER_REJECTED: "does not start with a header that DSH accepts",
    Code.LOG_MISPLACED: (
        "is not where its header says, which breaks DSH's whole list. It belongs in {folder:path}"
    ),
    Code.OTHER_COMPRESSION: (
        "is not compressed as DSH expects, which breaks its whole list. If its folder has another"
        " log, add .bak to this one's name. Otherwise purge it with --export, and import that "
        "archive, which converts it"
    ),
    Code.EVENT_OUT_OF_ORDER: (
        "has event {found} where event {expected} should be, as when two DSHs write at once"
    ),
    Code.EVENT_UNREADABLE: "has a line that is no event, where event {seq} should be",
    Code.EVENT_CUT: "ends in the middle of an event, though its last frame is whole",
    Code.EVENT_UNKNOWN: (
        "has an event of type {type:.80} (number {seq}), which DSH 0.2.1 does not know. A plugin "
        "or a newer DSH wrote it"
    ),
    Code.EVENT_REJECTED: "has an event that DSH rejects: {type:.80}, number {seq}",
    Code.TRAILING_ZEROS: "has only zero bytes from byte {offset} on",
    Code.NO_FRAME: "is damaged at byte {offset}: no frame starts there",
    Code.FRAME_DAMAGED: "is damaged at byte {offset}: {text:diagnosis}",
    Code.FRAME_CUT: "is damaged at byte {offset}: a frame is cut, and more follow",
    Code.FRAME_TORN: "ends inside the frame at byte {offset}",
    Code.WINDOW_TOO_LARGE: "needs a zstd window over {mebibytes} MiB, at byte {offset}",
    Code.EXPANDS_TOO_FAR: "expands past {gigabytes} GB at more than {ratio:,} to 1",
    Code.NESTED_TOO_DEEP: "holds archives nested more than {depth} deep",
    Code.MEMBER_FLAWED: "has a member {member} that {flaw}",
    Code.ARCHIVE_NOT_SUPPORTED: (
        "is an archive that dsh-gc cannot open: unpack it if it has sessions"
    ),
    Code.SOURCE_NOT_SEARCHED: "was not searched whole: it {why}",
    Code.RE_ENCODED: (
        "has a picture, {name:.80}, whose bytes are not those of the lost image. DSH re-encodes a"
        " picture when it stores it. If this is the original, attach it in a new conversation: "
        "DSH then stores the same bytes again, which repairs the old one"
    ),
    Code.TAR_DAMAGED: "is damaged at byte {offset}",
    Code.MISNAMED: "is damaged at byte 0: it does not start as its name says",
    Code.ARCHIVE_DAMAGED: "cannot be read to its end: {text:diagnosis}",
    Code.DATABASE_DAMAGED: "is a damaged database: {text:diagnosis}",
    Code.COLD_ARCHIVE_CHANGED: "is damaged: its size or SHA-256 is not what its database recorded",
    Code.COLD_ARCHIVE_ABSENT: "has a part of a database's conversations, but is not there",
    Code.EVENTS_UNREADABLE: "has events that cannot be read ({count:,})",
    Code.TABLE_DAMAGED: "is a damaged database, in table {table}: {text:diagnosis}",
    Code.VALUE_DAMAGED: "has a value in table {table} that {flaw}",
    Code.NO_DATABASE_COPY: "no copy of it could be made in the temp folder ({why:.60})",
    Code.DATABASE_SEARCHED_AS_BYTES: "was searched as plain bytes: {why}",
    Code.DATABASE_STILL_CHANGING: "the database keeps changing",
    Code.CANNOT_FREE_THAT_MUCH: (
        "cannot free {wanted:size} this way: all that is selected and may be purged frees "
        "{bytes:size}"
    ),
    Code.TEXT_IN_TRASH: "has the text too, and is in the trash. To delete that: dsh-gc trash empty",
    Code.TEXT_ELSEWHERE: "has the text too, and is part of no listed conversation",
    Code.LOG_NOT_INTACT: "its log is cut off, is damaged, or has an event over 32 MiB",
    Code.NOT_IN_TRASH: "is in its place, and not in the trash",
    Code.LACKS_ATTACHMENTS: (
        "lacks attachments of {id} that were lost before the export ({count:,})"
    ),
    Code.EXPORT_IS_A_ROOT: (
        "is where dsh-gc looks for references, so it will keep its attachments in the home"
    ),
    Code.NAME_NOT_IMPORTED: (
        "has {name!r:.120}, which has no safe place in this home, and is left out"
    ),
    Code.PROJECT_ABSENT: (
        "has conversations of {project}, which is no folder here. DSH may not show them until it is"
    ),
    Code.OTHER_BYTES_THERE: (
        "differs from the archive's copy, and stays. To get that copy, move this file away and "
        "import again"
    ),
    Code.OFFLOADING_IS_OFF: (
        "has a profile that turns off image-offload, without which DSH cannot open a revived "
        "session. Turn it on first"
    ),
    Code.IMAGES_OUT_OF_REACH: (
        "is a link that leads nowhere, so its images may not be lost. Plug in the drive, or "
        "remove the link"
    ),
    Code.SEVERAL_PROJECTS: (
        "has several projects of that name, and all are selected: {projects}. To select one, "
        "give its whole path"
    ),
    Code.UNKNOWN_PROJECT: (
        "has no conversation in the project {project}. The nearest projects are: {nearest}"
    ),
    Code.STORE_ABSENT: (
        "is not there at all. If this home is only partly copied, finish that instead"
    ),
    Code.IMPORT_INTERRUPTED: (
        "had an import that was interrupted, run {run}. Conversations that had arrived whole: "
        "{count:,}. Import the archive again for any others"
    ),
    Code.TASK_NOT_HERE: (
        "has a scheduled task of {id} that this home lacks. A task is added only with its session"
    ),
    Code.OTHER_COPY_STAYS: (
        "has another copy of {id} in the trash of run {run}. What only that one has stays there, "
        "and expires with it"
    ),
    Code.ALSO_IN_TRASH: (
        "has {id}, of which the trash of run {run} has a copy too, perhaps a later one"
    ),
    Code.HAS_DAMAGED_LOG: (
        "has {title:.60}, in which the log of {id} was damaged when it was exported. A sweep will "
        "need --salvage"
    ),
    Code.TASK_NOT_IMPORTED: (
        "has a scheduled task of {id} that DSH might reject, which an import leaves out"
    ),
    Code.ONLY_BY_UNZIP: (
        "is exported, but an import leaves out such a name: it takes unzip to get it back"
    ),
    Code.BACKUP_LEFT_OUT: (
        "is a backup, and is left out of the export: it may have what was since removed from the "
        "log"
    ),
    Code.BACKUP_PACKED: (
        "is a backup, and goes into the export so that nothing is lost. It may have what was "
        "since removed from the log, so take care whom you give the export"
    ),
    # The way forward from each cause of a refusal
    Code.RESTORE_OR_SALVAGE: (
        "Restore it from a backup, or add --salvage to keep all that can still be read. What only "
        "the rest refers to may then go."
    ),
    Code.FIX_OR_IGNORE: "Fix that, or add --ignore PATH if no session you want is there.",
    Code.UNPACK_OR_IGNORE: "Unpack it, or add --ignore PATH if no session you want is there.",
    Code.NAME_ROOTS_AND_TRUST: (
        "Give any other place with sessions as --root PATH, then add --trust {doubt} "
        "(or --trust-roots, which accepts later doubts too)."
    ),
    Code.FIX_OR_NAME: (
        "Fix that, or give the id of each session and subagent to purge, with no --archived."
    ),
    Code.NAME_BY_ID: (
        "Give the id of each conversation to purge, or first purge or restore that one. To see "
        "the ids: dsh-gc list"
    ),
    Code.TRUST_JUST_THIS: "--trust-roots let this pass. To accept it alone: --trust {doubt}",
    # Why a purge passes something over
    Code.PINNED: "it is pinned; name it by its id to purge it",
    Code.SUBAGENT_PINNED: "its subagent {id} is pinned; name both to purge them",
    Code.SCHEDULED: "it is scheduled; name it by its id to purge it",
    Code.SUBAGENT_SCHEDULED: "its subagent {id} is scheduled; name both to purge them",
    Code.TAGS_UNKNOWN: "it may be pinned or scheduled, and {path:path} cannot be read",
    Code.HELD_BY_DATABASE: (
        "the database {path:path} holds it or a subagent of it, and dsh-gc edits no database"
    ),
    Code.HOLDS_ANOTHER_SESSION: (
        "its folder holds another session, {path:path}; move that out first"
    ),
    Code.UNDO_UNFINISHED: (
        "its pin or task may still be in the journal of run {run}: undo that first"
    ),
    Code.WRITTEN_UNREADABLE: "it cannot be read: {why}",
    Code.WRITTEN_BY_PARENT: "its parent wrote it",
    Code.WRITTEN_ONLY_EDITED: "it was only edited or overwritten",
    Code.WRITTEN_ELSEWHERE: "the session's directory is not on this machine",
    Code.WRITTEN_OUTSIDE_PROJECT: "it is outside the session's directory",
    Code.WRITTEN_BEHIND_LINK: "it is reached through a link",
    Code.WRITTEN_IN_HOME: "it is inside the DSH home",
    Code.WRITTEN_GONE: "it is already gone",
    Code.WRITTEN_NOT_REGULAR: "it is not a regular file",
    Code.WRITTEN_CHANGED: "it has changed since",
    Code.WRITTEN_BY_SURVIVOR: "a surviving session also wrote it",
    Code.STRAY_COPY: "it lies with a purged attachment, but DSH did not put it there",
    Code.VARIANTS_WITHOUT_SOURCE: (
        "{count:,} of its cached images have no known source, which may be one of these; a "
        "sweep with --grace 0 deletes them"
    ),
    Code.PARENT_ELSEWHERE: (
        "its parent is in a bin, an archive or the trash; name it by its id to purge it"
    ),
    Code.NOT_EXACT: (
        "it has the text only in another case, in pieces, in an attached file or in a cache. To "
        "take it too, give its id"
    ),
    # Why a conversation is not exported, imported or revived
    Code.ONLY_A_FROZEN_COPY: "it goes on in the database {path:path}, so its log is out of date",
    Code.ALREADY_IMPORTED: "it is here already",
    Code.OTHER_VERSION_IS_HERE: (
        "the home has a session of it without all that the archive has. Keep the archive, or "
        "purge that one first"
    ),
    Code.VERSION_NOT_CONFIRMED: (
        "its log is not of version {version}. Open it in today's DSH, which upgrades it, and "
        "try again"
    ),
    Code.LOG_NOT_UNDERSTOOD: "its log is not as DSH writes it",
    Code.IMAGE_IS_QUEUED: "a queued message has a lost image. Remove that message in DSH",
    Code.NO_TURN_NEEDS_IT: "no turn sends the lost image, so it works as it is",
    Code.NEEDS_COMPRESSED_LOGS: (
        "its log is damaged, so it cannot be made a plain one. Import it into a home with "
        "compressed logs"
    ),
    Code.COULD_NOT_COME_BACK: (
        "an import would reject it, since a log of it has a bad header or is there twice"
    ),
    # Why something outlives a purge
    Code.COPY_OF_SESSION: "holds a copy or a record of a purged session",
    Code.FORK_OF_SESSION: "is a fork, with its own copy of the conversation up to that point",
    Code.PARENT_OF_SESSION: "is the parent, and has the part that the two share",
    Code.NAMED_AFTER_SESSION: "is named after a purged session, and may have its text",
    Code.NAMES_SESSION: "has the id of a purged session, and may have its text",
    Code.ENTRIES_IN_DATABASE: (
        "keeps a purged session's pin, archive mark or scheduled task, since dsh-gc edits no "
        "database. Delete any such task in DSH"
    ),
    Code.HELD_BY_OTHERS: "is held by",
    Code.SPILL_NOT_OURS: "may belong to another home",
    Code.LOGS_ONLY: "stays until a sweep, because of --logs-only",
    Code.DAMAGE_MAY_NEED_IT: ("stays while a log is damaged, since that log may need it"),
    Code.COPY_IN_TRASH: "has a copy in the trash of run {run}",
    # What a run could not do
    Code.FILE_CHANGED: "has changed since the mark, so it stays",
    Code.FILE_IN_USE: "another program has it open",
    Code.NO_TRASH_FOR_SESSION: "there is no trash on its volume",
    Code.FAMILY_STAYS: "{why}, so its whole family stays",
    Code.SESSION_CHANGED: "it has changed since the mark",
    Code.JOURNAL_NOT_WRITTEN: "{why}; without a journal, nothing was moved",
    Code.NO_ROOM_FOR_JOURNAL: (
        "{why}; without a journal, nothing was moved. Deleting for good, with --keep 0, needs no "
        "room"
    ),
    Code.ENTRIES_LEFT: "keeps its entries of sessions that are gone, as DSH allows: {why}",
    Code.NO_PLACE_FOR_TRASH: (
        "cannot be moved: it is a mount point, or its volume has no place for a trash"
    ),
    Code.TRASH_UNPLUGGED: (
        "holds a part of run {run}, but is not there. Reconnect its drive or, if it is gone for"
        " good, make that folder"
    ),
    Code.LOST_FROM_TRASH: "is no longer in the trash, and cannot be put back",
    Code.STUCK_IN_TRASH: "is referenced again, but is still in the trash: {why}",
    Code.WAITS_FOR_ATTACHMENTS: "waits in the trash for its attachments",
    Code.PLACE_TAKEN: "something else is there now; ours stays in the trash",
    Code.PLACE_ON_OTHER_VOLUME: (
        "is on another volume than its trash now: move {trashed:path} there, then undo again"
    ),
    Code.SESSION_EXISTS_AGAIN: "stays in the trash: its id exists again, at {other:path}",
    Code.STORAGE_NOW_UNKNOWN: (
        "has a version that dsh-gc does not know, so its entries wait in the journal"
    ),
    Code.STORAGE_NOW_INVALID: (
        "is not valid JSON as DSH writes it, so its entries wait in the journal"
    ),
    Code.STORAGE_NOW_ABSENT: "is not there, so its entries wait in the journal",
    Code.INDEX_NOT_DELETED: "this index holds titles of deleted sessions: delete it",
    Code.SOURCE_CHANGED: "its source changed while it was being copied",
    Code.WAITS_FOR_OBJECT: "waits for the file that it is a name of",
    Code.ALREADY_THERE: "something else is at {path:path}",
    Code.LOG_HAS_GONE_ON: "has changed since that run, so its conversation stays as it is",
    Code.NOT_IMPORTED: "has conversation {id}, which was not imported: {why}",
    Code.ENTRIES_NOT_ADDED: (
        "cannot be edited, so pins, archive marks and tasks were not added to it"
    ),
}
