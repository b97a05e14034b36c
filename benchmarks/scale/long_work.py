"""Every job and command, in an order in which each finds something to do."""

from typing import NamedTuple


class Work(NamedTuple):
    """A request that starts a job, a command, or with no `line` a routine as a sweep starts it."""

    kinds: str  # of the jobs that it runs
    line: str = ""


UNSIZED_COMMANDS = ["demo", "serve", "worker"]  # they run until they are stopped
# The routines that are not named here come first.
WORK = [
    Work("", "goldspan --help"),
    Work("", "goldspan doctor"),
    Work("", "goldspan user add reader --project scale"),
    Work("quality.agreement.measure", "goldspan agreement scale"),
    Work("exporting.exports.check_export", "POST $api/exports/check"),
    Work("exporting.exports.export_layer", "goldspan export scale -o out.jsonl"),
    Work("exporting.exports.export_layer", "goldspan export scale -o out.conll"),
    Work("", "goldspan score gold.jsonl gold.jsonl"),
    Work("exporting.releases.make_release", "goldspan release scale timed"),
    Work("exporting.splits.split_project", 'POST $api/splits {"seed": 1}'),
    Work("exporting.splits.split_project", "goldspan split scale --seed 2"),
    Work(
        "taggers.pretagging.pretag taggers.pretagging.pretag_part",
        "goldspan pretag scale --tagger frequent",
    ),
    Work("taggers.training.train_tagger", "goldspan train scale --tagger frequent"),
    Work("taggers.evaluation.evaluate", "goldspan evaluate scale"),
    Work("text.playground.learn_vocabulary", "POST $api/text/vocabulary"),
    Work("text.retokenizing.retokenize", "goldspan retokenize scale --normalize nfkc"),
    Work("text.token_edits.look_again", "POST $api/text/look-again"),
    Work(
        "browsing.concordance.count_readings", "POST $page/documents/concordance/count/?q=$phrase"
    ),
    Work("adjudicating.taking.take", 'POST $api/proposals {"above": 0.5}'),
    Work("adjudicating.steps.undo_in_background", "DELETE /api/v1/steps/$steps"),
    Work(
        "browsing.bulk_changes.look",
        'POST $api/bulk-changes?preview=true {"do": "relabel", "label": "L2", "to": "L3"}',
    ),
    Work(
        "browsing.bulk_changes.make",
        'POST $api/bulk-changes {"do": "relabel", "label": "L2", "to": "L3"}',
    ),
    Work("setup.layer_rules.tighten", 'PATCH $layer {"edge_punctuation": false}'),
    Work("annotating.batches.update_tasks", 'PATCH /api/v1/batches/$batches {"annotators": 3}'),
    Work(
        "annotating.batches.fill_batch",
        'POST $layer/batches {"batch": {"name": "Third"}, "take": 1000}',
    ),
    Work("annotating.batches.empty_batch", "DELETE /api/v1/batches/$other_batch"),
    Work("setup.merging.settle_merged", 'POST /api/v1/labels/$labels/merge {"into": $other_label}'),
    Work("", 'POST $layer/labels {"labels": [{"name": "NEW"}]}'),
    Work("annotating.rechecks.send_silent", "POST /api/v1/labels/$newest_label/recheck"),
    Work("", "goldspan backup scale.zip --project scale"),
    Work("", "goldspan restore scale.zip --name restored"),
    Work("importing.imports.import_files", "goldspan import fresh gold.jsonl"),
    Work("importing.undoing.undo_import", "POST /api/v1/imports/$newest_import/undo"),
    Work("setup.starting.make_tasks", 'POST $api/layers {"name": "second"}'),
    Work(
        "operating.erasing.erase_document",
        'POST /api/v1/tasks/$tasks/erase {"confirm": "$document"}',
    ),
    Work("operating.erasing.delete_project", 'POST $api/delete {"confirm": "scale"}'),
]
