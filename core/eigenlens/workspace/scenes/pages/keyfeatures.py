"""Key features: the mean pattern, the signature, the best splitters, and a smallest separating set."""

from eigenlens.figures.blocks import Block, Columns, Control, Heading, Table, Text, notes
from eigenlens.methods.keyfeatures import NEARLY_ALL, decoder
from eigenlens.methods.result import Result
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.pages.layout import Layout
from eigenlens.workspace.scenes.pictures import Fitted
from eigenlens.workspace.tasks.fitting import Job
from eigenlens.workspace.tasks.groups import FindSignatures

OFFERED_COLUMNS = 1000


def _side(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    features = result.tables["features"]
    marked = context.presenter.marked_columns(
        features["mean"].to_numpy(), features.index.isin(result.axis_keys)
    )
    return [
        Heading(f"{result.rank} of {context.shape.columns:,} columns"),
        *notes(result.own_notes),
        *marked,
        Table(result.tables["selected"], 230 if marked else 400, "%.3g"),
    ]


def _details(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    if not (fitted.job and fitted.result):
        return []
    signature: list[Block] = [
        Heading("The signature"),
        Text(
            f"Columns that are on, or off, in at least {NEARLY_ALL:.0%} of the rows. "
            "They describe the set, and separate little."
        ),
        Table(result.tables["signature"], 300, "%.3g"),
    ]
    splitters: list[Block] = [
        Heading("The most even splits"),
        Text(
            "Every column with its mean, those nearest to half on first. "
            "Each of those answers a good yes-or-no question."
        ),
        Table(result.tables["splitters"], 300, "%.3g"),
    ]
    blocks = [*_decoder(context, fitted.job, result), Columns([signature, splitters])]
    label = context.label
    if label and not context.colours.ramp and label not in context.data.own_labels:
        task = FindSignatures(fitted.job, label)
        found = context.show(task, "Comparing the groups", lambda found: [Table(found.table, digits="%d")])
        blocks += [Heading("Each group's signature"), *found]
    return blocks


def _decoder(context: Context, job: Job, result: Result) -> list[Block]:
    offered = list(dict.fromkeys([*result.axis_keys, *result.tables["splitters"].index[:OFFERED_COLUMNS]]))
    own = [name for name in context.display.decoder_columns if name in offered]
    codes = context.fetcher.remember(f"{job.key} decoder {own}", lambda: decoder(result, own or None))
    collisions = int(codes["collides"].sum())
    clashes = f"of which {collisions:,} stand for more than one" if collisions else "with no collision"
    return [
        Heading("The decoder"),
        Control("decoder columns", (offered, own)),
        Text(f"{len(codes):,} codes, {clashes}."),
        Table(codes, 400, "%d"),
    ]


KEY_FEATURES = Layout(_side, _details)
