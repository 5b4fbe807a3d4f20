/**
 * dsh-gc's codes, in English and in Chinese. Codes that mean the same to someone who has no command
 * line share a key. One that is not here is shown in the command line's own words.
 * @type {Record<string, [string, string]>}
 */
export const MESSAGES = {
  // What the plugin finds out by itself
  'dsh_gc_absent': [
    'dsh-gc cannot be started. Install it again, then run: dsh-gc plugin install',
    '无法启动 dsh-gc。请重新安装它，然后运行：dsh-gc plugin install',
  ],
  'dsh_gc_crashed reader_died': [
    'dsh-gc ended before it answered. Nothing is lost: try again. If that fails, run: dsh-gc mark',
    'dsh-gc 还没答复就退出了。数据没有丢失，请重试；若仍失败，请运行：dsh-gc mark',
  ],
  'dsh_gc_hung': [
    'dsh-gc stopped answering, and was ended. Nothing is lost: try again.',
    'dsh-gc 没有响应，已被结束。数据没有丢失，请重试。',
  ],
  'transfer_failed': [
    'The file could not be passed on. See that the temp folder has room, and try again.',
    '文件传输失败。请确认临时文件夹还有空间，然后重试。',
  ],
  'no_answer dsh_gone': [
    'DSH did not answer. Reload the page. If an action was under way, see Settings, Storage.',
    'DSH 没有响应，请刷新页面。如果刚才有操作正在进行，请到“设置 › 存储空间”查看。',
  ],

  // Errors
  'plugin_other_version bad_request': [
    'The plugin does not fit this dsh-gc. Run: dsh-gc plugin install',
    '插件与当前的 dsh-gc 不匹配。请运行：dsh-gc plugin install',
  ],
  'dsh_lacks_parts': [
    'The plugin cannot do that safely in this version of DSH ({parts}). Upgrade dsh-gc, or quit DSH '
    + 'and use the command line.',
    '在这个版本的 DSH 中，插件无法安全地执行此操作（{parts}）。请升级 dsh-gc，或退出 DSH 后使用命令行。',
  ],
  'dsh_failed': ['DSH reported: {text}', 'DSH 报错：{text}'],
  'system_error': ['{text}', '{text}'],
  'failed': ['{why}. Nothing is lost: try again.', '{why}。数据没有丢失，请重试。'],
  'failed_at source_unreadable': [
    '{path}: {why}. Nothing is lost: fix that, and try again.',
    '{path}：{why}。数据没有丢失，请处理后重试。',
  ],
  'interrupted': ['Cancelled. Nothing is lost.', '已取消，数据没有丢失。'],
  'locked': [
    'Another dsh-gc is at work on this data. Try again when it is done.',
    '另一个 dsh-gc 正在处理这些数据，请等它完成后重试。',
  ],
  'dsh_running': [
    'Another DSH is using this data ({evidence}). Quit it, and try again.',
    '另一个 DSH 正在使用这些数据（{evidence}）。请退出它后重试。',
  ],
  'dsh_process': ['process {pid}', '进程 {pid}'],
  'dsh_lease': ['it has a session open', '它打开了一个会话'],
  'dsh_shell': ['it started this one', '当前 DSH 由它启动'],
  'session_open': [
    'Another DSH has this session open. Quit it, and try again.',
    '另一个 DSH 打开了这个会话。请退出它后重试。',
  ],
  'plan_changed family_has_grown storage_changed': [
    'Something changed meanwhile, so nothing was done. Look at it again.',
    '期间情况有变，因此没有执行。请重新确认。',
  ],
  'refused second_mark_refused files_left_unsure survivor_unreadable': [
    'That was not safe, so nothing was deleted.',
    '此操作不安全，因此没有删除任何内容。',
  ],
  'disk_full no_room_for_journal little_room no_room_to_edit': [
    'The disk may be too full for this. Empty the trash, or quit DSH and use dsh-gc with --keep 0.',
    '磁盘空间可能不足。请清空待删区，或退出 DSH 后给 dsh-gc 加上 --keep 0。',
  ],
  'unknown_session ambiguous_session session_not_listed': [
    'That session has no log here. It may be new and empty, or deleted already.',
    '找不到这个会话的日志。它可能是空的新会话，或已被删除。',
  ],
  'cannot_be_purged': ['That session cannot be deleted. {why}', '无法删除这个会话。{why}'],
  'unknown_run not_in_that_run not_in_trash': ['That is no longer in the trash.', '它已不在待删区中。'],
  'run_partly_deleted': [
    'That is partly deleted already, and cannot come back.',
    '它已被部分删除，无法恢复。',
  ],
  'run_unusable journal_unusable trash_without_journal': [
    'The record of this trash is damaged, so it is left alone. Run: dsh-gc trash list',
    '这部分待删内容的记录已损坏，因此保持不动。请运行：dsh-gc trash list',
  ],
  'only_sound_copy': [
    'It is corrupt, so its sound copy stays in the trash. See Repair.',
    '它已损坏，因此完好的副本留在待删区。请查看“修复”。',
  ],
  'copy_differs': [
    'It differs from its copy in the trash, which stays.',
    '它与待删区里的副本不同，因此副本保留。',
  ],
  'only_sound_log': [
    'The other copy of its log is damaged, so this sound copy stays in the trash.',
    '它的另一份日志已损坏，因此这份完好的副本留在待删区。',
  ],
  'has_lost_attachment': [
    'It has a copy of an attachment that another session lacks, so it stays. Repair that one first.',
    '它含有另一个会话所缺附件的副本，因此保留。请先修复那个会话。',
  ],
  'part_of_live': [
    'It is part of a session that is in DSH, so it stays in the trash. Restore it.',
    '它属于一个仍在 DSH 中的会话，因此留在待删区。请恢复它。',
  ],
  'recovery_failed': [
    'An interrupted action cannot be put back whole. Fix {path} first. {why}',
    '中断的操作无法完全恢复，请先处理 {path}。{why}',
  ],
  'log_is_in_trash': ['Restore its session from the trash first.', '请先从待删区恢复它所属的会话。'],
  'text_too_long': ['Search for {most} characters at most.', '搜索内容最多 {most} 个字符。'],
  'text_too_short selector_empty': ['Search for a longer text.', '请输入更长的搜索内容。'],
  'config_other_format config_unknown_key config_wrong_value config_unreadable config_not_toml': [
    '{path} has a mistake. To see it, run: dsh-gc mark',
    '{path} 有错误。查看详情请运行：dsh-gc mark',
  ],
  'config_not_utf8': ['{path} is not UTF-8. Save it as UTF-8.', '{path} 不是 UTF-8 编码，请另存为 UTF-8。'],
  'not_a_home home_is_elsewhere': ['DSH has stored nothing yet.', 'DSH 还没有存储任何内容。'],
  'export_too_large': [
    'An export may hold {most} files. Select fewer sessions.',
    '一次最多导出 {most} 个文件，请少选一些会话。',
  ],
  'export_not_written export_not_verified': [
    'The export could not be written to the temp folder. {why}',
    '无法把导出文件写入临时文件夹。{why}',
  ],
  'attachment_corrupt': ['{path} is corrupt. Repair it first.', '{path} 已损坏，请先修复。'],
  'archive_unusable': ['This file cannot be imported. {why}', '无法导入这个文件。{why}'],
  'not_a_whole_zip zip_method': [
    'It is no zip, or a damaged or encrypted one.',
    '它不是 zip，或已损坏、已加密。',
  ],
  'too_many_members zip_expands manifest_too_large': ['It is too large.', '它太大了。'],
  'manifest_invalid member_wrong log_header_invalid': [
    'It is damaged. Export it again.',
    '它已损坏，请重新导出。',
  ],
  'export_too_new': ['It takes a newer dsh-gc.', '它需要更新版本的 dsh-gc。'],
  'no_conversation': [
    'It holds no session that DSH or dsh-gc exported.',
    '其中没有 DSH 或 dsh-gc 导出的会话。',
  ],
  'no_target mixed_compression': [
    'This DSH keeps its sessions in a way that an import cannot add to.',
    '当前 DSH 保存会话的方式不支持导入。',
  ],
  'no_room_to_import': ['The import needs {bytes:size} of free space.', '导入需要 {bytes:size} 的可用空间。'],

  // Refusals and warnings. Each is shown with its path
  'unreadable store_unreadable storage_unreadable written_unreadable source_not_searched': [
    'It cannot be read: {why}',
    '无法读取：{why}',
  ],
  're_encoded': [
    'DSH re-encodes pictures, so an original may not match. '
    + 'Attach it in a new session, which repairs this one.',
    'DSH 会重新编码图片，所以原图未必匹配。请在新会话中发送它，这样也能修好旧会话。',
  ],
  'no_frame frame_damaged frame_cut frame_torn misnamed tar_damaged archive_damaged member_flawed': [
    'It is damaged.',
    '文件已损坏。',
  ],
  'database_damaged cold_archive_changed events_unreadable table_damaged value_damaged': [
    'This database is damaged.',
    '数据库已损坏。',
  ],
  'not_json wrong_shape not_a_regular_file': ['It is not as DSH writes it.', '它不是 DSH 的格式。'],
  'empty_log trailing_zeros': ['This log is empty, or ends in zeros.', '日志为空，或末尾全是零。'],
  'lineage_unknown': [
    'Its start cannot be read, so it may be a subagent of any session. Choose sessions one by one.',
    '它的开头无法读取，可能是任何会话的子智能体。请逐个选择会话。',
  ],
  'header_rejected log_misplaced': ['The start of its log is not as DSH writes it.', '它的日志开头不是 DSH 的格式。'],
  'other_compression': [
    'It is not compressed as the other logs are, which breaks the whole list.',
    '它的压缩方式与其他日志不同，会导致整个列表无法显示。',
  ],
  'event_out_of_order event_unreadable event_cut event_unknown event_rejected': [
    'Its log has an event that DSH rejects.',
    '它的日志里有 DSH 拒绝接受的事件。',
  ],
  'duplicate_session': ['It has the same id as {other}.', '它与 {other} 的 ID 相同。'],
  'attachments_missing': ['Some sessions lack attachments. See Repair.', '有会话缺少附件，请查看“修复”。'],
  'window_too_large expands_too_far nested_too_deep archive_not_supported no_zip_or_tar archive_in_archive': [
    'dsh-gc cannot open it. Unpack it if it has sessions.',
    'dsh-gc 打不开它。如果里面有会话，请先解压。',
  ],
  'still_moving database_searched_as_bytes': ['It could not be read whole.', '未能完整读取。'],
  'given_root_absent session_root_absent cold_archive_absent dangling_link trash_unplugged': [
    'It is not there. Is its drive plugged in?',
    '找不到它。所在的磁盘连上了吗？',
  ],
  'link_not_followed': ['This link is not followed.', '不会跟随这个链接。'],
  'no_logs patch_invalid place_set_by_code place_not_absolute stock_backend_off other_backend': [
    'Sessions may be kept where dsh-gc cannot see them.',
    '会话可能保存在 dsh-gc 看不到的地方。',
  ],
  'roots_list_invalid listed_root_not_a_path hidden_by_sandbox': [
    'It may hide some sessions.',
    '它可能让一些会话读不到。',
  ],
  'store_outside_home other_home_unread spill_not_ours': [
    'Another DSH data folder may need files here.',
    '另一个 DSH 数据文件夹可能需要这里的文件。',
  ],
  'storage_unknown_version tags_unreadable tags_unknown': [
    'Pins, archive marks or scheduled tasks cannot be read.',
    '无法读取置顶、归档或定时提醒的记录。',
  ],
  'receipt_not_written journal_not_written': ['It could not be written: {why}', '无法写入：{why}'],
  'read_only storage_is_mounted': ['It cannot be changed.', '无法修改它。'],
  'text_in_trash': ['It has the text too, and is in the trash.', '它也含有这段文字，位于待删区。'],
  'text_elsewhere': [
    'It has the text too, and is part of no session.',
    '它也含有这段文字，但不属于任何会话。',
  ],
  'lacks_attachments': [
    '{id} had lost attachments before the export.',
    '{id} 在导出之前就缺少附件。',
  ],
  'name_not_imported only_by_unzip': [
    'A file has a name that an import leaves out.',
    '有文件的名字不安全，导入时会跳过。',
  ],
  'backup_left_out': [
    'It is a backup, and is left out: it may have what was since removed.',
    '它是一份备份，可能含有后来已去掉的内容，因此没有导出。',
  ],
  'project_absent': [
    'There is no folder {project} here. DSH may not show its sessions until there is.',
    '本机没有文件夹 {project}。在创建它之前，DSH 可能不显示其中的会话。',
  ],
  'other_bytes_there': ['It differs from the archive\'s copy, and stays.', '它与压缩包里的不同，保持不变。'],
  'has_damaged_log': [
    'A log of {title} was damaged when it was exported.',
    '{title} 的一份日志在导出时已损坏。',
  ],
  'task_not_imported task_not_here': ['A scheduled task of {id} is left out.', '{id} 的一个定时提醒未导入。'],
  'also_in_trash other_copy_stays': ['The trash has a copy of {id} too.', '待删区里也有 {id} 的副本。'],
  'import_interrupted': [
    'An import was interrupted. Import the archive again.',
    '有一次导入被中断，请重新导入。',
  ],
  'images_out_of_reach store_absent': [
    'It is not there, so its images may not be lost. Is its drive plugged in?',
    '找不到它，所以图片未必真的丢了。所在的磁盘连上了吗？',
  ],
  'offloading_is_off': [
    'Turn on DSH\'s image-offload plugin first: a revived session needs it.',
    '请先启用 DSH 的 image-offload 插件，救活的会话需要它。',
  ],

  // Why something is left out, or stays
  'pinned scheduled subagent_pinned subagent_scheduled': [
    'It or a subagent is pinned or scheduled, so it goes only when you choose it by itself.',
    '它或它的子智能体已置顶或有定时提醒，只有单独选中才会删除。',
  ],
  'held_by_database cannot_be_exported only_a_frozen_copy': [
    'It is kept in the database {path}.',
    '它保存在数据库 {path} 中。',
  ],
  'holds_another_session': [
    'Its folder holds another session, {path}.',
    '它的文件夹里还有另一个会话：{path}。',
  ],
  'undo_unfinished': ['Finish restoring it first, under Trash.', '请先在待删区完成对它的恢复。'],
  'parent_elsewhere': ['Its parent is in a bin or the trash.', '它的父会话在回收站或待删区中。'],
  'written_by_parent written_by_survivor': ['Another session wrote it too.', '其他会话也写过它。'],
  'written_only_edited': ['It was only edited, not created.', '它只是被编辑过，并非由该会话创建。'],
  'written_changed': ['It has changed since.', '它后来被修改过。'],
  'written_gone': ['It is already gone.', '它已经不存在。'],
  'written_elsewhere written_outside_project written_behind_link written_in_home written_not_regular': [
    'It is not a plain file in the workspace.',
    '它不是工作区里的普通文件。',
  ],
  'stray_copy': ['DSH did not put it there.', '它不是 DSH 放在那里的。'],
  'variants_without_source': [
    'Some cached images have no known source. A sweep takes them.',
    '有些缓存图片来源不明，清理时会移除。',
  ],
  'could_not_come_back log_not_intact log_not_understood needs_compressed_logs': [
    'Its log is damaged, or is not as DSH writes it.',
    '它的日志已损坏，或不是 DSH 的格式。',
  ],
  'already_imported': ['It is here already.', '它已经在这里了。'],
  'other_version_is_here': ['Another version of it is here.', '这里已有它的另一个版本。'],
  'version_not_confirmed': ['Open it once, so that DSH upgrades its log.', '请先打开它，让 DSH 升级日志。'],
  'image_is_queued': [
    'A queued message has the lost image. Remove that message.',
    '有一条排队的消息带着丢失的图片，请先移除那条消息。',
  ],
  'no_turn_needs_it': ['It works as it is.', '它现在就能正常使用。'],
  'copy_of_session': ['It has a copy or a record of the session.', '它含有该会话的副本或记录。'],
  'fork_of_session': ['A fork, with its own copy up to that point.', '分叉会话，自带分叉点之前的内容。'],
  'parent_of_session': ['The parent, with the part that the two share.', '父会话，含有两者共同的部分。'],
  'named_after_session names_session': [
    'It has the session\'s id, and may have its text.',
    '它含有该会话的 ID，也可能含有其内容。',
  ],
  'entries_in_database': [
    'This database keeps the session\'s pin, archive mark or task.',
    '这个数据库仍保留该会话的置顶、归档或定时提醒。',
  ],
  'held_by_others': ['Something else needs it.', '别处还需要它。'],
  'logs_only': ['It stays until a sweep.', '保留到下一次清理。'],
  'damage_may_need_it': [
    'A damaged session may need it, so it stays until that one is restored or deleted.',
    '有损坏的会话可能需要它，要等那个会话恢复或删除之后才能移除。',
  ],
  'copy_in_trash': ['The trash has a copy.', '待删区里有它的副本。'],

  // What an action could not do
  'file_changed session_changed source_changed log_has_gone_on': [
    'It has changed meanwhile, so it stays as it is.',
    '它在此期间有变动，因此保持原样。',
  ],
  'file_in_use': ['Another program has it open.', '另一个程序正在使用它。'],
  'family_stays': ['The session stays, with its subagents. {why}', '会话及其子智能体均保留。{why}'],
  'no_trash_for_session no_place_for_trash': [
    'Its drive has no place for a trash.',
    '所在的磁盘上无法建立待删区。',
  ],
  'entries_left entries_not_added': [
    'Its pins, archive marks or tasks could not be changed.',
    '无法修改其中的置顶、归档或定时提醒。',
  ],
  'lost_from_trash': ['It is no longer in the trash. See Repair.', '它已不在待删区中，请查看“修复”。'],
  'stuck_in_trash': ['It is needed, but is still in the trash: {why}', '它又被用到，但仍在待删区：{why}'],
  'waits_for_attachments waits_for_object': ['It waits for its attachments.', '它在等待附件恢复。'],
  'place_taken already_there session_exists_again': [
    'Something else is in its place.',
    '它的位置已被别的内容占用。',
  ],
  'place_on_other_volume': [
    'Move {trashed} to this drive, and try again.',
    '请把 {trashed} 移到这个磁盘，然后重试。',
  ],
  'storage_now_unknown storage_now_invalid storage_now_absent': [
    'It cannot be read, so pins and tasks wait in the trash.',
    '无法读取它，置顶和定时提醒暂留在待删区。',
  ],
  'index_not_deleted': ['It holds titles of deleted sessions. Delete it.', '它含有已删会话的标题，请删除它。'],
  'not_imported': ['{id} was not imported. {why}', '{id} 未导入。{why}'],
}
