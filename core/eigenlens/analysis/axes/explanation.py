"""Everything that is known about a result's axes, in one answer."""

from dataclasses import dataclass

from eigenlens.analysis.axes.group_means import GroupMeans, group_means
from eigenlens.analysis.axes.names import axis_names
from eigenlens.analysis.axes.relations import Relations, relations
from eigenlens.analysis.axes.target import TargetFit, explained_target
from eigenlens.analysis.comparison import row_labels
from eigenlens.methods.result import Result


@dataclass(frozen=True, eq=False)
class AxesExplanation:
    names: dict[str, str]
    relations: Relations
    by_group: GroupMeans | None
    target: TargetFit | None
    sentence: str

    def __repr__(self) -> str:
        return f"AxesExplanation({self.sentence!r})"


def axes_explanation(result: Result, label: str | None, target: str | None) -> AxesExplanation:
    named, related, groups = axis_names(result), relations(result), row_labels(result, label)
    by_group = None if groups is None else group_means(result, groups.to_numpy(), str(label))
    explained = None if target is None else explained_target(result, target)
    sentences = [each.sentence for each in (named, related, explained) if each and each.sentence]
    sentence = " ".join(sentences) or "These axes have no features to be named by, and no labels to follow."
    return AxesExplanation(named.names, related, by_group, explained, sentence)
