"""What the label-noise study found, under the Distortions tab."""

from functools import cache
from itertools import takewhile
from statistics import mean

from toolsight.stream.distortions.kinds import title_of
from toolsight.training.distortions.study_results import StudyResults, bundled_study
from toolsight.ui.web.rendering import data_url, render
from toolsight.ui.web.tabs.parts import showing_errors


@cache
@showing_errors
def study_section() -> str:
    # Matplotlib takes half a second to import, which the server's start is spared.
    from toolsight.stream.common.plots import png_bytes
    from toolsight.training.distortions.figures import class_box_plot, map_curves

    study = bundled_study()
    plots = {
        "Mean average precision by the share of wrong labels, and during training": map_curves,
        "Average precision of each kind of fault, over all runs": class_box_plot,
    }
    return render(
        "study.html",
        answer=answer(study),
        budget=study.budget,
        scores=study.by_noise(lambda run: run.map50),
        plots={
            text: [
                data_url(png_bytes(plot(study, narrow)), "image/png") for narrow in (False, True)
            ]
            for text, plot in plots.items()
        },
    )


def answer(study: StudyResults) -> str:
    """A share counts as harmless while its best run reaches the worst one with the fewest."""
    scores = study.by_noise(lambda run: run.map50)
    fewest, most = min(scores), max(scores)
    harmless = max(takewhile(lambda share: max(scores[share]) >= min(scores[fewest]), scores))
    text = f"Up to {harmless:g}% of wrong labels, the loss is within what repeated runs differ by."
    if harmless == most:
        return text
    by_kind = {kind: study.ap50_by_noise(kind) for kind in study.kinds}
    losses = {kind: mean(found[fewest]) - mean(found[most]) for kind, found in by_kind.items()}
    kinds = sorted(losses, key=losses.__getitem__)
    return (
        f"{text} At {most:g}%, the score falls from {mean(scores[fewest]):.2f} to "
        f"{mean(scores[most]):.2f}: {title_of(kinds[-1])} suffers most, and "
        f"{title_of(kinds[0])} least."
    )
