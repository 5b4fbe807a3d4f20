"""The page has words, in both languages, for all that it can be asked to say."""

import ast
import json
import re
from string import Formatter

import dsh_gc
from dsh_gc.base.codes import Code
from dsh_gc.model.answers import Fault
from dsh_gc.model.hits import Gap, Speaker
from dsh_gc.model.usage import Action, Part
from dsh_gc.plugin import BUNDLE
from dsh_gc.plugin.calls import SELECTORS
from dsh_gc.plugin.jobs import JOBS
from dsh_gc.report.english import SENTENCES

# No request of the page leads to these, or they are a part that its sentence leaves out.
NEVER_SHOWN = """
    home_empty no_home_folders wrong_usage from_without_repair not_a_duration duration_too_long
    not_a_size list_needed negative_duration no_selector two_scopes ambiguous_graph_session no_match
    too_many_matches ambiguous_run plan_id_too_short source_absent output_not_ours
    output_not_written demo_folder_in_use demo_not_written not_a_date text_not_utf8
    written_not_exported part_of_conversation apply_without_drop_lost export_exists
    export_folder_absent export_inside_home unknown_profile profiles_differ no_profile_with_window
    patch_not_edited not_a_list_of_texts control_character name_outside_locale not_a_switch
    not_a_count raised_by_caller nothing_removed only_put_back only_recovered only_derived_deleted
    see_refusals nothing_added export_stays profile_locked patch_not_a_list patch_not_yaml
    the_session_root the_store storage_place_unknown storage_absent no_database_copy
    database_still_changing cannot_free_that_much export_is_a_root several_projects
    restore_or_salvage fix_or_ignore unpack_or_ignore name_roots_and_trust fix_or_name
    trust_just_this name_by_id latest_run_is_final only_final_run unknown_project not_exact
    wrong_type match_case_alone backup_packed other_home_in_use home_unused
"""
OF_THE_PLUGIN = {"dsh_gc_absent", "dsh_gc_crashed", "dsh_gc_hung", "transfer_failed", "no_answer"}


def table(name):
    source = (BUNDLE / f"words/{name}.js").read_text(encoding="utf-8")
    literal = re.sub(r"^ *//.*", "", source.partition(" = ")[2], flags=re.MULTILINE)
    return ast.literal_eval(re.sub(r"'\n +\+ '", "", literal))


def fields(template):
    return set(re.findall(r"\{(\w+)", template))


def test_both_languages_say_the_same_things():
    for key, (english, chinese) in (table("phrases") | table("messages")).items():
        assert fields(english) == fields(chinese), key
        assert english == "{text}" or re.search("[\u4e00-\u9fff，]", chinese), key


def test_every_code_has_words_that_take_only_its_parameters():
    worded = [(code, pair) for key, pair in table("messages").items() for code in key.split()]
    known = [code for code, _ in worded if code not in OF_THE_PLUGIN]
    assert sorted([*known, *NEVER_SHOWN.split()]) == sorted(Code)
    for code, (english, _) in worded:
        sentence = SENTENCES.get(code, "")
        assert fields(english) <= {name for _, name, _, _ in Formatter().parse(sentence)}, code


def test_every_phrase_that_is_asked_for_is_there():
    source = "".join(path.read_text(encoding="utf-8") for path in BUNDLE.rglob("*.js"))
    asked = set(re.findall(r"\bt\('([^']+)'", source))
    kinds = {"part": Part, "step": Action, "fault": Fault, "gap": Gap, "said": Speaker}
    for prefix, names in kinds.items():
        asked |= {f"{prefix}.{name}" for name in names}
    assert len(asked) > 80
    assert asked <= table("phrases").keys()


def test_the_bundle_has_the_packages_version():
    assert json.loads((BUNDLE / "package.json").read_bytes())["version"] == dsh_gc.__version__


def test_the_plugin_knows_every_job_and_selector():
    routes, tools = (
        (BUNDLE / f"host/{name}.js").read_text(encoding="utf-8") for name in ("routes", "tools")
    )
    assert {*re.search("JOBS = '(.*)'", routes)[1].split(), "export", "report"} == JOBS.keys()
    assert set(re.findall(r"^  (\w+): (?:ids|flag|text)\(", tools, re.M)) == SELECTORS.keys()
